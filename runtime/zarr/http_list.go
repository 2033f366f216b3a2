package zarr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

var errNoListing = fmt.Errorf("no consolidated metadata that is up to date covers this group, and the server lists no folders: %w", errors.ErrUnsupported)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	linkPattern = pattern(`(?i)\bhref\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))`)
	// titlePattern matches the titles that Apache, nginx and Python give a listing.
	titlePattern = pattern(`(?i)<title>\s*(?:Index of|Directory listing for)\s+([^<?]*)`)
	// morePattern matches a link to a further page of a listing.
	morePattern = pattern(`(?i)\brel\s*=\s*["']?next|[?&;](?:page|cursor|marker|offset)=`)
)

// List reads the page that a file server shows for a group's folder. Only a
// store without consolidated metadata needs it. Servers spell links in many ways,
// so the last name in each is returned as a folder, for the caller to try.
//
// Any other page would pass for an empty group. So it must link to the group's
// own document or, as some servers hide those of v2, be titled as its listing.
func (s *httpStore) List(ctx context.Context, prefix string) (entries []Entry, _ error) {
	page, err := read(ctx, s, prefix, 0, -1, nil, maxDocument)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, errNoListing
	} else if err != nil {
		return nil, err
	}
	var names []string
	for _, match := range linkPattern().FindAllStringSubmatch(string(page), -1) {
		link := html.UnescapeString(cmp.Or(match[1], match[2], match[3]))
		if parsed, err := url.Parse(link); err == nil && parsed.Opaque == "" {
			link = parsed.Path
		}
		names = append(names, path.Base(link))
	}
	isListing := slices.Contains(names, meta.NodeKey) || slices.Contains(names, meta.GroupKey)
	if title := titlePattern().FindSubmatch(page); title != nil {
		shown := strings.TrimSpace(html.UnescapeString(string(title[1])))
		folder := path.Clean(s.base.Below(prefix).Path())
		unescaped, _ := url.PathUnescape(shown)
		isListing = isListing || path.Clean(shown) == folder || path.Clean(unescaped) == folder
	}
	if !isListing || morePattern().Match(page) {
		return nil, errNoListing
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		entries = append(entries, Entry{Name: name + "/"})
	}
	return entries, nil
}
