package hdf5

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/filetree/filecopy"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

var (
	peerFolder = flag.String("peer-folder", "", "keep what h5py makes in this `folder`, and use what is there, for a system that cannot run it")
	firstSeed  = flag.Int("first-seed", 0, "the seed of the first random file")
	seeds      = flag.Int("seeds", 12, "how many random files each version of libhdf5 writes")
)

// spell names a type as spell in view.py does.
func spell(t dtype.Type) string {
	var parts []string
	switch t.Kind {
	case dtype.Array:
		return fmt.Sprint(driver.Whole(t.Dims).Len(), "*", spell(*t.Elem))
	case dtype.Sequence:
		return "[" + spell(*t.Elem) + "]"
	case dtype.Struct:
		for _, f := range t.Fields {
			parts = append(parts, f.Name+":"+spell(f.Type))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case dtype.Text:
		return "text"
	case dtype.Reference:
		return "ref"
	}
	for _, l := range slices.SortedFunc(slices.Values(t.Labels), func(a, b dtype.Label) int { return cmp.Compare(a.Name, b.Name) }) {
		parts = append(parts, fmt.Sprintf(" %s=%d", l.Name, l.Value))
	}
	letter := map[dtype.Kind]string{
		dtype.Bool: "b", dtype.Int: "i", dtype.Uint: "u", dtype.Float: "f", dtype.Complex: "c",
		dtype.FixedBytes: "S", dtype.Opaque: "V", dtype.Datetime: "M", dtype.Timedelta: "m",
	}[t.Kind]
	if t.Equal(dtype.Binary()) {
		letter = "u"
	} else if t.BigEndian {
		letter = ">" + letter
	}
	return fmt.Sprint(letter, t.Size, strings.Join(parts, ""))
}

// viewer makes the lines that view.py does.
type viewer struct {
	ctx   context.Context
	file  driver.File
	lines map[string]string
	// first has the first path of each object with an ID.
	first  map[string]string
	nodes  map[string]*driver.Node
	random *rand.Rand
}

func viewOf(ctx context.Context, loc driver.Location) (map[string]string, error) {
	f, err := loc.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return viewOfFile(ctx, f)
}

func viewOfFile(ctx context.Context, f driver.File) (map[string]string, error) {
	v := viewer{ctx, f, map[string]string{}, map[string]string{}, map[string]*driver.Node{}, rand.New(rand.NewPCG(1, 2))}
	if err := v.walk("/"); err != nil {
		return nil, err
	}
	for path, n := range v.nodes {
		for _, a := range n.Attrs {
			v.lines[path+"@"+a.Name] = v.array(a.Type, a.Shape, a.Null, a.Data)
		}
		if n.Kind == driver.Dataset {
			line, err := v.dataset(path, n)
			if err != nil {
				line = "Go fails: " + err.Error()
			}
			v.lines[path] = line
		}
	}
	return v.lines, nil
}

func (v *viewer) walk(path string) error {
	n, err := v.file.Node(v.ctx, path)
	if err != nil {
		return err
	}
	if first := v.first[n.ID]; first != "" && n.ID != "" {
		v.lines[path] = "same as " + first
		return nil
	}
	v.first[n.ID], v.nodes[path] = path, n
	var names []string
	switch n.Kind {
	case driver.SoftLink:
		var text string
		text, err = v.file.(interface {
			LinkText(context.Context, string) (string, error)
		}).LinkText(v.ctx, path)
		v.lines[path] = "link to " + text
	case driver.ExternalLink:
		v.lines[path] = "link to " + n.Target + " in " + n.TargetFile
	case driver.NamedType:
		v.lines[path] = "type " + spell(n.Type)
	case driver.Group:
		v.lines[path] = "group"
		names, err = v.file.List(v.ctx, path)
	}
	for i := 0; i < len(names) && err == nil; i++ {
		err = v.walk(filetree.Join(path, names[i]))
	}
	return err
}

// dataset also checks that random parts hold what the whole does.
func (v *viewer) dataset(path string, n *driver.Node) (string, error) {
	_, all, err := readAll(v.ctx, v.file, path)
	whole := driver.Whole(n.Shape)
	for i := 0; i < 2 && err == nil && whole.Len() > 1; i++ {
		box := driver.Whole(slices.Clone(n.Shape))
		for axis, length := range n.Shape {
			box.Start[axis] = v.random.IntN(length)
			box.Count[axis] = 1 + v.random.IntN(length-box.Start[axis])
		}
		got, want := driver.NewData(n.Type, box.Len()), driver.NewData(n.Type, box.Len())
		chunk.Copy(n.Type, want, box, all, whole, box)
		if err = v.file.Read(v.ctx, path, box, got); err == nil && !reflect.DeepEqual(got, want) {
			err = fmt.Errorf("the part %v differs from the whole", box)
		}
	}
	line := v.array(n.Type, n.Shape, n.Null, all)
	if n.Storage.Chunks != nil {
		line += fmt.Sprint(" in ", n.Storage.Chunks)
	}
	return line, err
}

func (v *viewer) array(t dtype.Type, shape []int, null bool, d driver.Data) string {
	if null {
		return spell(t) + " null"
	}
	crc := crc32.NewIEEE()
	v.columns(crc, t, d)
	return fmt.Sprintf("%s %v %08x", spell(t), shape, crc.Sum32())
}

func (v *viewer) columns(w io.Writer, t dtype.Type, d driver.Data) {
	count := func(n int) { _ = binary.Write(w, binary.LittleEndian, uint32(n)) }
	switch t.Kind {
	case dtype.Array:
		v.columns(w, *t.Elem, d)
		return
	case dtype.Struct:
		for i := 0; i < len(t.Fields) && d.Len(t) > 0; i++ {
			v.columns(w, t.Fields[i].Type, d.Field(t, i))
		}
		return
	case dtype.Reference:
		d = filetree.MapReferences(t, d, v.firstPath)
	}
	_, _ = w.Write(d.Bytes)
	for _, s := range d.Strings {
		count(len(s))
		_, _ = io.WriteString(w, s)
	}
	for _, list := range d.Lists {
		count(list.Len(*t.Elem))
		v.columns(w, *t.Elem, list)
	}
}

// firstPath returns the path by which the walk has first reached the object at path.
func (v *viewer) firstPath(path string) string {
	if v.nodes[path] != nil {
		return path
	}
	dir, name := filetree.Split(path)
	path = filetree.Join(v.firstPath(dir), name)
	if first, ok := strings.CutPrefix(v.lines[path], "same as "); ok {
		return first
	}
	return path
}

// peerViews has a script fill a folder, and returns the views that it left there.
func peerViews(t *testing.T, name, env string, args func(folder string) []string) (views map[string]map[string]string) {
	if testing.Short() {
		t.Skip("h5py is not run in a short test")
	}
	folder := filepath.Join(cmp.Or(*peerFolder, scratchFolder(t)), name)
	if _, err := os.Stat(filepath.Join(folder, "view.json")); err != nil {
		must(t, os.MkdirAll(folder, 0o777))
		t.Log(testenv.Run(t, exec.CommandContext(t.Context(), testenv.Tool(t, env, "python"), append([]string{"-B"}, args(folder)...)...)))
	}
	b, err := os.ReadFile(filepath.Join(folder, "view.json"))
	must(t, errors.Join(err, json.Unmarshal(b, &views)))
	return views
}

// wantView returns how many lines are the same, and those that excused lets differ.
func wantView(t *testing.T, loc driver.Location, want map[string]string, excused func(got, want string) bool) (same int, differing []string) {
	got, err := viewOf(t.Context(), loc)
	if err != nil {
		t.Errorf("%s: %v", loc, err)
		return 0, nil
	}
	for key, line := range want {
		switch report := fmt.Sprintf("%s %.200s:\n\t got %.300s\n\twant %.300s", loc, key, got[key], line); {
		case got[key] == line:
			same++
		case got[key] != "" && excused != nil && excused(got[key], line):
			differing = append(differing, report)
		default:
			t.Error(report)
		}
	}
	if len(got) != len(want) {
		t.Errorf("%s has %d objects and attributes, want %d", loc, len(got), len(want))
	}
	return same, differing
}

// wantCopy checks that a copy of a file holds the same.
func wantCopy(t *testing.T, path string, want map[string]string) {
	copied := File(filepath.Join(scratchFolder(t), filepath.Base(path)))
	dst := start(t, copied.Create)
	must(t, filecopy.Copy(t.Context(), dst, start(t, File(path).Open), filecopy.Options{}))
	finish(t, dst)
	// A chunk is cut to the largest shape.
	wantView(t, copied, want, func(got, want string) bool {
		before, _, _ := strings.Cut(want, " in [")
		return strings.HasPrefix(got, before+" in [")
	})
}

// corpusFiles returns the paths of the corpus's HDF5 files.
func corpusFiles(t testing.TB) (paths []string) {
	for _, folder := range []string{"files", "hdf5"} {
		must(t, filepath.WalkDir(testenv.Shared(t, "corpus", folder)+"/", func(path string, e fs.DirEntry, err error) error {
			if err == nil && !e.IsDir() && slices.Contains([]string{".nwb", ".h5", ".hdf5", ".nc", ".mat"}, filepath.Ext(path)) {
				paths = append(paths, path)
			}
			return err
		}))
	}
	if len(paths) < 73+94 {
		t.Fatalf("found only %d files", len(paths))
	}
	return paths
}

func TestCorpusReadsAsInH5py(t *testing.T) {
	views := peerViews(t, "corpus", "plugins", func(folder string) []string {
		return append([]string{"testdata/view.py", filepath.Join(folder, "view.json")}, corpusFiles(t)...)
	})
	lines := 0
	for path, want := range views {
		same, differing := wantView(t, File(path), want, func(got, want string) bool {
			needs := func(filter string) bool { return strings.Contains(got, "HDF5 filter "+filter+" (") }
			return strings.HasPrefix(want, "h5py fails") && !strings.HasPrefix(got, "Go fails") || needs("zfp") || needs("sz") || needs("blosc2")
		})
		lines += same
		for _, report := range differing {
			t.Log(report)
		}
	}
	t.Logf("%d objects and attributes of %d files are the same", lines, len(views))
}

func TestRandomFilesReadAsInH5py(t *testing.T) {
	// The first has hdf5plugin, and the second the formats of HDF5 2.
	for i, env := range []string{"plugins", "peers"} {
		t.Run(env, func(t *testing.T) {
			t.Parallel()
			lines := 0
			for path, want := range peerViews(t, env, env, func(folder string) []string {
				return []string{"testdata/random_files.py", folder, fmt.Sprint(*firstSeed + i**seeds), fmt.Sprint(*seeds)}
			}) {
				same, _ := wantView(t, File(path), want, nil)
				lines += same
				wantCopy(t, path, want)
			}
			t.Logf("%d objects and attributes are the same", lines)
		})
	}
}
