package bluesky

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/spec"
)

// ImportOptions adjusts Import.
type ImportOptions struct {
	// Namespace names the schema. The default is "bluesky".
	Namespace string
}

// Import reads event descriptors as [Check] does and returns the files of a
// schema by name: namespace.yaml, and streams.yaml with one group type for each
// stream. Each data key becomes a dataset whose first dimension counts events.
// There are no files if any diagnostic is an error.
func Import(name string, r io.Reader, o ImportOptions) (map[string][]byte, spec.Diagnostics) {
	in := readInput(name, r)
	in.importing = true
	namespace := cmp.Or(o.Namespace, "bluesky")
	if !isNamespaceName(namespace) {
		in.errorf(wholeFile, ruleNamespace, "write a letter and then letters, digits, `-` or `_`", "%s cannot name the schema", quote(namespace))
	}
	var streams []*stream
	in.descriptors(func(d descriptor) {
		switch i := slices.IndexFunc(streams, func(s *stream) bool { return s.name == d.stream }); {
		case i >= 0:
			in.merge(streams[i], d)
		case len(streams) == maxStreams:
			in.errorf(d.at, ruleLimit, "", "there are more than the limit of %d streams", maxStreams)
		default:
			s := &stream{name: d.stream, keys: map[string]*key{}}
			for _, k := range d.keys {
				s.keys[k.name] = k
			}
			streams = append(streams, s)
		}
	})
	var types []byte
	if in.errors == 0 {
		types = streamsYAML(streams)
		in.tryLoading(types)
	}
	if in.errors > 0 {
		return nil, in.diagnostics()
	}
	return map[string][]byte{"namespace.yaml": namespaceYAML(namespace), streamsFile: types}, in.diagnostics()
}

// tryLoading loads the generated schema, to refuse descriptors that give one too
// large to load.
func (in *input) tryLoading(types []byte) {
	_, found := spec.Load(spec.Text(streamsFile, types), spec.Options{})
	if i := slices.IndexFunc(found, func(d spec.Diagnostic) bool { return !d.Warning }); i >= 0 {
		in.errorf(wholeFile, ruleLimit, "", "the schema would not load: %s", found[i].Message)
	}
}

// stream holds keys that fit every descriptor of one name.
type stream struct {
	name string
	keys map[string]*key
}

// merge widens s to hold the events of a further descriptor.
func (in *input) merge(s *stream, d descriptor) {
	described := make(map[string]bool, len(d.keys))
	for _, k := range d.keys {
		described[k.name] = true
		if earlier := s.keys[k.name]; earlier != nil {
			in.widen(earlier, k)
		} else if len(s.keys) == maxKeys {
			in.errorf(k.at, ruleLimit, "", "stream %s has more than the limit of %d keys", quote(s.name), maxKeys)
			return
		} else {
			k.optional, s.keys[k.name] = true, k
		}
	}
	for name, k := range s.keys {
		k.optional = k.optional || !described[name]
	}
}

// widen makes k hold the data of later too. Devices describe a string or a
// waveform by its present value, so lengths may change within a stream.
func (in *input) widen(k, later *key) {
	isString := k.exact.Kind == later.exact.Kind && (k.exact.Kind == dtype.FixedBytes || k.exact.Kind == dtype.FixedUnicode)
	if k.DType != later.DType || len(k.lengths) != len(later.lengths) || !isString && (!k.exact.Equal(later.exact) || k.schemaDType() != later.schemaDType()) {
		in.errorf(later.at, ruleStream, "import the descriptors one by one",
			"%s has another type or rank than in an earlier descriptor of its stream", quote(k.name))
		return
	}
	k.optional = k.optional || later.optional
	if later.exact.Size > k.exact.Size {
		k.exact, k.DTypeNumpy = later.exact, later.DTypeNumpy
		in.warnf(later.at, ruleStream, "", "%s is longer than in an earlier descriptor, so it becomes `%s`", quote(k.name), k.exact.Typestr())
	}
	for i, n := range k.lengths {
		if k.Shape[i] == nil || reflect.DeepEqual(k.Shape[i], later.Shape[i]) {
			continue
		}
		k.lengths[i], k.Shape[i] = spec.Any, nil
		if n != spec.Any {
			in.warnf(later.at, ruleStream, "", "dimension %d of %s differs from an earlier descriptor, so any length is allowed", i+1, quote(k.name))
		}
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(k.Other)), slices.Sorted(maps.Keys(later.Other))) {
		if !bytes.Equal(k.Other[name], later.Other[name]) && !k.varying[name] {
			delete(k.Other, name)
			k.varying[name] = true
			in.warnf(later.at, ruleStream, "", "%s of %s differs from an earlier descriptor, so it is left out", quote(name), quote(k.name))
		}
	}
	if k.Units != later.Units && k.Units != "" {
		k.Units = ""
		in.warnf(later.at, ruleStream, "", "the units of %s differ from an earlier descriptor, so they are left out", quote(k.name))
	}
}
