package meta

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// linksAttr names the attribute that lists a group's links, in each format.
var linksAttr = map[int]string{2: "zarr_link", 3: "_LINKS"}

// OwnPrefix begins the names of keys that hold unfinished work.
const OwnPrefix = ".hdmfgen-"

// IsName reports whether a group's member can have that name. No such name
// leads out of the group or hides its metadata, on any system.
func IsName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, "/\\\x00") &&
		utf8.ValidString(name) && !IsDocument(name) && !strings.HasPrefix(name, OwnPrefix)
}

func (o *Object) takeLinks() error {
	o.links = map[string]map[string]any{}
	for _, attr := range []string{linksAttr[2], linksAttr[3]} {
		entries, ok := o.attrs[attr].([]any)
		if !ok && o.attrs[attr] != nil {
			return fmt.Errorf("attribute %s is not a list of links", attr)
		}
		for i, entry := range entries {
			link, _ := entry.(map[string]any)
			name, _ := link["name"].(string)
			if !IsName(name) {
				return fmt.Errorf("link %d of attribute %s cannot have the name %.60q", i+1, attr, name)
			}
			o.links[name] = link
		}
		delete(o.attrs, attr)
	}
	return nil
}

// Links yields the names of the group's links.
func (o *Object) Links() iter.Seq[string] { return maps.Keys(o.links) }

// Link describes the group's link of that name, or returns nil.
func (o *Object) Link(name string) *driver.Node {
	link := o.links[name]
	if link == nil {
		return nil
	}
	source, _ := link["source"].(string)
	target, _ := link["path"].(string)
	n := &driver.Node{Kind: driver.SoftLink, Target: path.Clean("/" + target)}
	source = strings.ReplaceAll(source, `\`, "/")
	if o.origin.isSelf(source) {
		return n
	}
	// A source is relative to the store's root, a TargetFile to the folder above.
	file, beside := strings.CutPrefix(source, "../")
	if !beside && !isAbsolute(source) {
		file = path.Join(o.origin.Name, source)
	}
	n.Kind, n.TargetFile = driver.ExternalLink, file
	return n
}

// isSelf reports whether a link's source is the store that holds the link.
// hdmf-zarr has spelled that as the store's own name, as well as ".". A longer
// path that ends in the name may be a namesake, unless it is the store's own.
func (o Origin) isSelf(source string) bool {
	source = path.Clean(source)
	return source == "." || source == o.Name || source == "../"+o.Name || source == o.Path
}

// SetLink adds a link to the group, or removes it if n is nil.
func (o *Object) SetLink(name string, n *driver.Node) {
	if n == nil {
		delete(o.links, name)
		return
	}
	source := "."
	if n.Kind == driver.ExternalLink {
		source = n.TargetFile
		if !isAbsolute(source) {
			source = "../" + source
		}
	}
	if o.links == nil {
		o.links = map[string]map[string]any{}
	}
	o.links[name] = map[string]any{"name": name, "source": source, "path": n.Target}
}

// isAbsolute also knows URLs and Windows drives.
func isAbsolute(source string) bool { return path.IsAbs(source) || strings.Contains(source, ":/") }

// references spells references as hdmf-zarr does.
type references struct {
	Origin
	// inAttr asks for the wrapping that tells a reference from other attributes.
	inAttr bool
}

// Encode implements element.References.
func (r references) Encode(ref string) any {
	target, selection := driver.SplitReference(ref)
	if target == "" || target == driver.Dangling {
		return nil
	}
	value := map[string]any{"source": ".", "path": target}
	if selection != "" {
		value["selection"] = selection
	}
	switch {
	case !r.inAttr:
		return value
	case r.Format == 2:
		return map[string]any{dtypeAttr[2]: "object", "value": value}
	}
	return map[string]any{"_REFERENCE": value}
}

// Decode implements element.References.
func (r references) Decode(v any) (string, bool) {
	value, _ := v.(map[string]any)
	if inner, ok := value["_REFERENCE"].(map[string]any); ok {
		value = inner
	} else if inner, ok := value["value"].(map[string]any); ok && value[dtypeAttr[2]] == "object" {
		value = inner
	} else if r.inAttr {
		return "", false
	}
	target, ok := value["path"].(string)
	if !ok {
		return "", false
	}
	source, _ := value["source"].(string)
	if store := path.Base(strings.ReplaceAll(source, `\`, "/")); store != "." && store != r.Name {
		return driver.Dangling, true // a reference cannot lead to another file
	}
	if selection, ok := value["selection"].(string); ok {
		target += "\x00" + selection
	}
	return cleanReference(cmp.Or(target, "/")), true
}

// cleanReference makes a stored path absolute, with no way above the root.
func cleanReference(ref string) string {
	target, _ := driver.SplitReference(ref)
	if target == "" || target == driver.Dangling {
		return target
	}
	return path.Clean("/"+target) + ref[len(target):]
}
