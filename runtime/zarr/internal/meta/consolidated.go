package meta

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"strings"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
)

// consolidatedField is where the root of a v3 store keeps the documents of all
// other objects.
const consolidatedField = "consolidated_metadata"

// Member is the documents of an object and its path, without a slash at either
// end.
type Member struct {
	Path string
	Documents
	// encoded is its part of the consolidated metadata, kept for the next time.
	encoded []byte
}

// SplitRoot parts the root's zarr.json from the consolidated metadata in it, if
// any. data may be only the start of the document. If that is enough to
// describe the root, own is returned along with the error.
func SplitRoot(data []byte) (own, consolidated []byte, err error) {
	fields, err := pyjson.Members(data)
	consolidated = fields[consolidatedField]
	delete(fields, consolidatedField)
	isGroup := string(bytes.TrimSpace(fields["node_type"])) == `"group"`
	if err == nil || isGroup && fields["attributes"] != nil && fields["zarr_format"] != nil {
		own = pyjson.Append(nil, fields)
	}
	if bytes.HasPrefix(consolidated, []byte("null")) {
		consolidated = nil
	}
	return own, consolidated, err
}

// ParseConsolidated returns the documents by path, each not yet looked into.
// In v2 that includes the root, whose path is "".
func ParseConsolidated(format int, data []byte) (map[string]Documents, error) {
	fields, err := pyjson.Members(data)
	if err != nil {
		return nil, err
	}
	if fields["metadata"] == nil {
		return nil, errors.New("the consolidated metadata has no member named metadata")
	}
	entries, err := pyjson.Members(fields["metadata"])
	if err != nil {
		return nil, err
	}
	all := make(map[string]Documents, len(entries))
	for key, text := range entries {
		if format == 3 {
			all[key] = Documents{Key: NodeKey, Main: text}
		} else if dir, name := path.Split(key); name == GroupKey || name == ArrayKey {
			all[strings.TrimSuffix(dir, "/")] = Documents{Key: name, Main: text, Attrs: entries[dir+AttrsKey]}
		}
	}
	return all, nil
}

// Consolidate returns the key and the text of the document that holds all the
// others, in buf if that has room. The root comes first in members, then each level
// in turn, with the members of one group side by side: zarr-python relies on that.
func Consolidate(buf []byte, format int, members []Member) (key string, text []byte) {
	key, end := ConsolidatedKey, "}}\n"
	if format == 2 {
		text = append(buf[:0], `{"zarr_consolidated_format":1,"metadata":{`...)
	} else {
		// The root's own fields come first, so that a reader can stop after them.
		text = append(buf[:0], bytes.TrimSuffix(members[0].Main, []byte("}"))...)
		text = append(text, `,"`+consolidatedField+`":{"kind":"inline","must_understand":false,"metadata":{`...)
		key, end, members = NodeKey, "}}}\n", members[1:]
	}
	for i := range members {
		m := &members[i]
		if m.encoded == nil {
			m.encode(format)
		}
		text = append(text, m.encoded...)
	}
	return key, append(bytes.TrimSuffix(text, []byte(",")), end...)
}

func (m *Member) encode(format int) {
	m.encoded = make([]byte, 0, 2*len(m.Path)+len(m.Main)+len(m.Attrs)+32)
	add := func(key string, document []byte) {
		m.encoded = append(pyjson.Append(append(m.encoded, '\n'), key), ':')
		m.encoded = append(append(m.encoded, bytes.TrimPrefix(document, []byte("\ufeff"))...), ',')
	}
	if format == 3 {
		add(m.Path, m.Main)
		return
	}
	add(path.Join(m.Path, m.Key), m.Main)
	if m.Attrs != nil {
		add(path.Join(m.Path, AttrsKey), m.Attrs)
	}
}

// SameButSchemaLocation reports whether two documents of attributes differ at
// most in the place of the cached schema.
func SameButSchemaLocation(a, b []byte) bool {
	canonical := func(document []byte) string {
		attrs, _ := parseObject(document)
		rest := map[string]any{}
		maps.Copy(rest, attrs)
		delete(rest, specLocation)
		return string(pyjson.Append(nil, rest))
	}
	return canonical(a) == canonical(b)
}
