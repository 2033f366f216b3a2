package filetree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// MaxLinks bounds the links followed for one path, as Linux does. Without it,
// links that each pass twice through the next take exponential time.
const MaxLinks = 40

// ErrCycle is matched by the error for soft links that never reach an object.
var ErrCycle = errors.New("link cycle")

// ExternalError says that a path leaves the file at the external link Link,
// and goes on as Target in File.
type ExternalError struct {
	Link, File, Target string
}

// Error names the link and where it leads.
func (e *ExternalError) Error() string {
	return fmt.Sprintf("%s is an external link to %s in %s", e.Link, e.Target, e.File)
}

// Join returns the path of the member name of the group at parent.
func Join(parent, name string) string {
	if parent == "/" {
		return "/" + name
	}
	return parent + "/" + name
}

// Split is the reverse of Join. The root is its own parent and has no name.
func Split(path string) (parent, name string) {
	i := strings.LastIndexByte(path, '/')
	if i <= 0 {
		return "/", path[i+1:]
	}
	return path[:i], path[i+1:]
}

// CheckName reports why name cannot be that of a group's member, if it cannot.
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("a name cannot be empty")
	case name == "." || name == "..":
		return fmt.Errorf("%q cannot be a name", name)
	case strings.Contains(name, "/"):
		return fmt.Errorf("the name %q contains a slash", name)
	case strings.Contains(name, "\x00"):
		return fmt.Errorf("the name %q contains a NUL", name)
	case !utf8.ValidString(name):
		return fmt.Errorf("the name %q is not UTF-8", name)
	}
	return nil
}

// Resolve returns the group or dataset that path leads to, and its path with
// no soft link in it. A path that leads nowhere matches [fs.ErrNotExist], and
// one that leaves the file gives an [*ExternalError].
func Resolve(ctx context.Context, r driver.Reader, path string) (realPath string, n *driver.Node, err error) {
	w := resolver{r: r}
	return w.resolve(ctx, "/", path)
}

type resolver struct {
	r    driver.Reader
	open []string // the links now being followed, outermost first
	hops int
}

func (w *resolver) resolve(ctx context.Context, at, path string) (_ string, n *driver.Node, err error) {
	if strings.HasPrefix(path, "/") {
		at = "/"
	}
	for rest := path; rest != ""; {
		var name string
		if name, rest, _ = strings.Cut(rest, "/"); name == "" || name == "." {
			continue
		}
		if name == ".." || n != nil && n.Kind != driver.Group {
			return "", nil, fmt.Errorf("%s: %w", Join(at, name), fs.ErrNotExist)
		}
		if at, n, err = w.step(ctx, at, name); err != nil {
			if external, ok := errors.AsType[*ExternalError](err); ok && rest != "" {
				external.Target = Join(external.Target, rest)
			}
			return "", nil, err
		}
	}
	if n == nil {
		n, err = w.r.Node(ctx, at)
	}
	return at, n, err
}

// step goes from the group at parent to its member name, and on through a link.
func (w *resolver) step(ctx context.Context, parent, name string) (string, *driver.Node, error) {
	path := Join(parent, name)
	n, err := w.r.Node(ctx, path)
	switch {
	case err != nil:
		return "", nil, err
	case n.Kind == driver.ExternalLink:
		return "", nil, &ExternalError{Link: path, File: n.TargetFile, Target: n.Target}
	case n.Kind != driver.SoftLink && n.Kind != driver.HardLink:
		return path, n, nil
	}
	if i := slices.Index(w.open, path); i >= 0 {
		return "", nil, fmt.Errorf("%w: %s -> %s", ErrCycle, strings.Join(w.open[i:], " -> "), path)
	}
	w.hops++
	if w.hops > MaxLinks {
		return "", nil, fmt.Errorf("%w: %s is reached through more than %d links", ErrCycle, path, MaxLinks)
	}
	w.open = append(w.open, path)
	defer func() { w.open = w.open[:len(w.open)-1] }()
	return w.resolve(ctx, parent, n.Target)
}
