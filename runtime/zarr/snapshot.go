package zarr

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// snapshot holds open the file with a folder's consolidated metadata. Every
// Flush puts a new one in its place, so the file tells a reader that the store
// has changed, and still says what the store was. Its methods take nil.
type snapshot struct {
	dir *dirStore
	// file and info are nil if there was no such file.
	key  string
	file *os.File
	info fs.FileInfo
	// loading says that documents have been read since the last check.
	loading bool
	// spent says that the store has changed, and the snapshot cannot stand in.
	spent bool
}

var errChanged = errors.New("it has been changed since the store was opened; open it again")

func takeSnapshot(dir *dirStore) *snapshot {
	s := &snapshot{dir: dir}
	for _, s.key = range []string{meta.NodeKey, meta.ConsolidatedKey} {
		if file, err := dir.open(s.key); err == nil {
			s.file = file
			s.info, _ = file.Stat()
			break
		}
	}
	return s
}

func (s *snapshot) close() {
	if s != nil && s.file != nil {
		_ = s.file.Close()
	}
}

func (s *snapshot) willLoad() {
	if s != nil {
		s.loading = true
	}
}

// outdated reports whether a Flush has begun to change the store. The journal
// comes before all its changes, and goes after the consolidated metadata has come.
func (s *snapshot) outdated() bool {
	return s.dir.exists(journalKey) || !sameFile(s.info, s.dir.stat(s.key))
}

// sameFile reports whether a and b, which are nil for no file, are one unchanged file.
func sameFile(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size()
}

// asOpened runs look, which may read more of the tree. If what it read may be of
// a later Flush, it takes the whole tree from the snapshot and runs look again.
func (f *file) asOpened(look func() error) error {
	s := f.snapshot
	if s == nil {
		return look()
	} else if s.spent {
		return errChanged
	}
	s.loading = false
	if err := look(); !s.loading || !s.outdated() {
		return err
	}
	s.spent = !f.restore(s)
	if s.spent {
		return errChanged
	}
	s.close()
	f.snapshot = nil
	return look()
}

func (f *file) restore(s *snapshot) bool {
	if s.info == nil {
		return false
	}
	text, err := chunk.ReadAll(nil, io.NewSectionReader(s.file, 0, s.info.Size()), maxDocument)
	if err != nil {
		return false
	}
	if format := formatOf(s.key); format != f.origin.Format {
		f.origin.Format = format // only while opening, so no read is under way
	}
	all, err := parseIndex(f.origin.Format, text)
	if all == nil || err != nil {
		return false
	}
	f.root = &entry{hasHome: true, docs: all.docs[""]}
	f.graft(all.docs)
	return f.parse(f.root) == nil
}
