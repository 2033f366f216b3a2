package gen

import (
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// Downgrade is a package that would give way to one of an older version.
type Downgrade struct {
	// Folder is that of the package, below the output folder.
	Folder, Namespace string
	// From is the version that the folder has, and To the older one.
	From, To string
}

// Downgrades lists the packages in dir that [Output.Write] would take back to an
// older version of their namespace.
func (o *Output) Downgrades(dir string) (downgrades []Downgrade) {
	for _, f := range o.Files {
		if path.Base(f.Path) != mainFile {
			continue
		}
		first, _, _ := strings.Cut(string(f.Content), "\n")
		name, version := parseHeader(first)
		oldName, oldVersion := parseHeader(firstLine(filepath.Join(dir, f.Path)))
		if oldName == name && schema.CompareVersions(version, oldVersion) < 0 {
			downgrades = append(downgrades, Downgrade{path.Dir(f.Path), name, oldVersion, version})
		}
	}
	return downgrades
}

// parseHeader is the reverse of header. It returns "" for any other line.
func parseHeader(line string) (namespace, version string) {
	quoted, _ := strconv.QuotedPrefix(strings.TrimPrefix(line, headerStart))
	text, _ := strconv.Unquote(quoted)
	namespace, version, _ = strings.Cut(text, " ")
	return namespace, version
}
