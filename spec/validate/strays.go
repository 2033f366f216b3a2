package validate

import (
	"encoding/json"

	"github.com/hdmfgen/hdmfgen/internal/pyjson/token"
	"github.com/hdmfgen/hdmfgen/spec"
)

// strays returns the other namespaces that the document of ns lists without
// their sources, as MatNWB has done. hdmf fails when it loads those.
func strays(ns spec.CachedNamespace) (names []string) {
	var document struct {
		Namespaces []struct {
			Name   string
			Schema []struct{ Source string }
		}
	}
	_ = json.Unmarshal(token.Finite(ns.Sources["namespace"]), &document) // loading it has reported any damage
	for _, entry := range document.Namespaces {
		for _, part := range entry.Schema {
			if _, stored := ns.Sources[part.Source]; entry.Name != ns.Name && part.Source != "" && !stored {
				names = append(names, entry.Name)
				break
			}
		}
	}
	return names
}
