package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// Revision is a commit of a local repository.
type Revision struct {
	// Top is the top folder of the working tree.
	Top, Commit string
	// Tagged is set if a tag leads to it, however it was named.
	Tagged bool
}

// Resolve finds a tag, a branch or any other revision in the repository that holds dir.
func Resolve(ctx context.Context, dir, name string) (*Revision, error) {
	top, err := run(ctx, dir, "", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	commit, err := run(ctx, dir, "", "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if errors.As(err, new(*exec.ExitError)) {
		return nil, errors.New("the repository has no such revision; a shallow clone may lack its tags")
	} else if err != nil {
		return nil, err
	}
	commit = strings.TrimSpace(commit)
	tags, err := run(ctx, dir, "", "for-each-ref", "--count=1", "--points-at="+commit, "refs/tags")
	if err != nil {
		return nil, err
	}
	return &Revision{Top: strings.TrimSuffix(top, "\n"), Commit: commit, Tagged: tags != ""}, nil
}

// maxFileSize is above that of any file of a schema, and keeps data out.
const maxFileSize = 8 << 20

// Extract writes the wanted files of r below dir, along with its symbolic links
// and the files of each submodule that is checked out. It touches neither the
// working tree nor the index.
func (r *Revision) Extract(ctx context.Context, dir string, wanted func(path string) bool) error {
	listing, err := run(ctx, r.Top, "", "ls-tree", "-r", "-z", "--long", "--full-tree", r.Commit)
	if err != nil {
		return err
	}
	var blobs []blob
	var request strings.Builder
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(about) // mode, kind, id and size
		if len(fields) != 4 || !filepath.IsLocal(path) {
			continue
		}
		size, _ := strconv.Atoi(fields[3])
		switch isLink := fields[0] == "120000"; {
		case fields[1] == "commit":
			// If it is not there, loading the schema names what is missing.
			_ = (&Revision{Top: filepath.Join(r.Top, path), Commit: fields[2]}).Extract(ctx, filepath.Join(dir, path), wanted)
		case size <= maxFileSize && (isLink || wanted(path)):
			blobs = append(blobs, blob{path, size, isLink})
			fmt.Fprintln(&request, fields[2])
		}
	}
	contents, err := run(ctx, r.Top, request.String(), "cat-file", "--batch")
	if err != nil {
		return err
	}
	return writeBlobs(dir, blobs, contents)
}

type blob struct {
	path   string
	size   int
	isLink bool
}

// writeBlobs takes what cat-file printed: for each blob a line, its content and a newline.
func writeBlobs(dir string, blobs []blob, contents string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, b := range blobs {
		line, rest, _ := strings.Cut(contents, "\n")
		if strings.HasSuffix(line, " missing") || len(rest) <= b.size {
			return fmt.Errorf("git cannot read %s", b.path)
		}
		contents = rest[b.size+1:]
		if err := root.MkdirAll(filepath.Dir(b.path), 0o700); err != nil {
			return err
		}
		if b.isLink {
			_ = root.Symlink(rest[:b.size], b.path) // Windows may refuse, and few schemas need one
		} else if err := root.WriteFile(b.path, []byte(rest[:b.size]), 0o600); err != nil {
			return err
		}
	}
	return nil
}
