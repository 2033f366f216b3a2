package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hdmfgen/hdmfgen/cmd/hdmfgen/internal/git"
	"github.com/hdmfgen/hdmfgen/internal/osfile"
	"github.com/hdmfgen/hdmfgen/spec/project"
)

// dependency is where a dependency is fetched from.
type dependency struct {
	// place is a URL, or a path from the current folder.
	place string
	local bool
	// tag is set for a git repository.
	tag string
}

var (
	// tagged splits URL@TAG. An "@" that is part of a host comes before any "/" of
	// the path, or before a ":", which no tag has.
	tagged = regexp.MustCompile(`^(\w[\w+.-]*://[^/]*/[^?]*|[^:]*|[^/]*:(?:[^/].*|/[^/].*))@([^:@]+)$`)
	// scpLike matches git's form HOST:PATH. One letter is a Windows drive.
	scpLike = regexp.MustCompile(`^[^/\\]{2,}:`)
)

// parseDependency reads a source in which paths start from dir.
func parseDependency(source, dir string) (dependency, error) {
	if source == "" || source[0] == '-' {
		return dependency{}, usagef("a dependency is URL@TAG, a file or a folder, not %q", source)
	}
	locate := func(place string) dependency {
		if scpLike.MatchString(place) {
			return dependency{place: place}
		} else if !filepath.IsAbs(place) {
			place = filepath.Join(dir, filepath.FromSlash(place))
		}
		return dependency{place: place, local: true}
	}
	whole := locate(source)
	if _, err := os.Stat(whole.place); err == nil && whole.local {
		return whole, nil
	}
	if match := tagged.FindStringSubmatch(source); match != nil {
		dep := locate(match[1])
		dep.tag = match[2]
		return dep, nil
	}
	isWeb := strings.HasPrefix(source, "http://") || strings.HasPrefix(source, "https://")
	if !whole.local && (!isWeb || strings.HasSuffix(source, ".git")) {
		return dependency{}, usagef("a git repository needs a tag: %s@TAG", strings.TrimSuffix(project.Public(source), "@"))
	}
	return whole, nil
}

// from returns the source as it is written in dir.
func (d dependency) from(dir string) string {
	source := d.place
	if d.local && !filepath.IsAbs(source) {
		if rel, err := filepath.Rel(osfile.Absolute(dir), osfile.Absolute(source)); err == nil {
			source = filepath.ToSlash(rel)
		}
		if source[0] == '-' || scpLike.MatchString(source) {
			source = "./" + source // or it would be read back as an option or a host
		}
	}
	if d.tag != "" {
		source += "@" + d.tag
	}
	return source
}

// isWithin reports whether path is dir or lies below it.
func isWithin(path, dir string) bool {
	rel, err := filepath.Rel(osfile.Absolute(dir), osfile.Absolute(path))
	return err == nil && filepath.IsLocal(rel)
}

// fetch reads the dependency into memory.
func (d dependency) fetch(ctx context.Context) (c *project.Copy, err error) {
	switch {
	case d.tag != "":
		c, err = d.clone(ctx)
	case isDataFile(d.place):
		cached, err := cachedNamespaces(ctx, d.place)
		if err != nil && !d.local {
			return nil, fmt.Errorf("%w; if it is a git repository, add @TAG", err)
		} else if err != nil {
			return nil, err
		}
		c, err = project.CopyCached(cached)
		return c, d.wrap(err)
	default:
		c, err = project.CopyPath(d.place, "")
	}
	return c, d.wrap(err)
}

func (d dependency) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", project.Public(d.from(".")), err)
}

func (d dependency) clone(ctx context.Context) (*project.Copy, error) {
	temp, err := os.MkdirTemp("", "hdmfgen-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	// A level down, so that a search of the folders beside it finds nothing.
	dir, url := filepath.Join(osfile.Absolute(temp), "clone"), d.place
	if d.local {
		url = osfile.Absolute(url)
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	commit, err := git.CloneTag(ctx, url, d.tag, dir)
	if err != nil {
		return nil, err
	}
	c, err := project.CopyPath(dir, dir)
	if err != nil {
		return nil, err
	}
	c.Commit = commit
	return c, nil
}
