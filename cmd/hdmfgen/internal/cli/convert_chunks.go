package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

const (
	// wholeDimension stands in a chunk's shape for the array's own length.
	wholeDimension = -1
	// maxChunkBytes bounds a chunk, which every reader must hold in memory.
	maxChunkBytes = 1 << 30
)

// chunkRule is one value of --chunks.
type chunkRule struct {
	text string
	// path is a pattern for arrays or the groups around them, or "" for all.
	path string
	// A chunk has the leading lengths shape, or else at most that many bytes.
	shape []int
	bytes int
	used  bool
}

// rechunker applies the values of --chunks, and keeps its first error.
type rechunker struct {
	rules []chunkRule
	err   error
}

var chunkSize = regexp.MustCompile(`^(\d{1,10}) ?([KMG])i?B$`)

func newRechunker(values []string) (*rechunker, error) {
	r := new(rechunker)
	for _, text := range values {
		equals := strings.LastIndexByte(text, '=')
		rule, form := chunkRule{text: text, path: text[:max(equals, 0)]}, strings.Trim(text[equals+1:], "()[] ,")
		if size := chunkSize.FindStringSubmatch(form); size != nil {
			n, _ := strconv.ParseInt(size[1], 10, 64) // the pattern has only digits
			rule.bytes = int(min(min(n, maxChunkBytes)<<(10*strings.Index(" KMG", size[2])), maxChunkBytes+1))
		} else {
			rule.shape = parseChunkShape(form)
		}
		if rule.shape == nil && rule.bytes == 0 || rule.bytes > maxChunkBytes {
			return nil, usagef("--chunks %q is not [PATH=] and then a shape such as 1000,64 or 1000,*, or a size from 1KiB to 1GiB", text)
		}
		r.rules = append(r.rules, rule)
	}
	return r, nil
}

// parseChunkShape returns nil for text that is no shape.
func parseChunkShape(text string) (shape []int) {
	for part := range strings.SplitSeq(strings.NewReplacer("x", ",", "*", "-1").Replace(text), ",") {
		n, err := strconv.Atoi(strings.TrimSpace(part))
		if err != nil || n < 1 && n != wholeDimension {
			return nil
		}
		shape = append(shape, n)
	}
	return shape
}

// apply gives the dataset n the chunks of the last rule that is about it.
func (r *rechunker) apply(path string, n *driver.Node) {
	if n.Kind != driver.Dataset || len(n.Shape) == 0 {
		return
	}
	var chosen *chunkRule
	for i := range r.rules {
		if rule := &r.rules[i]; rule.covers(path) && len(rule.shape) <= len(n.Shape) {
			rule.used, chosen = true, rule
		}
	}
	if chosen == nil {
		return
	}
	s, chunks := &n.Storage, chosen.chunksFor(path, n)
	// Chunks gain nothing for an array that is empty, or that had none and fits in one.
	isPointless := slices.Contains(n.Shape, 0) || s.Chunks == nil && slices.Equal(chunks, n.Shape)
	if slices.Equal(chunks, s.Chunks) || isPointless && !chosen.names(path) {
		return
	}
	size := max(n.Type.ItemSize(), 1)
	if count, err := dtype.Count(chunks, size); r.err == nil && (err != nil || count*size > maxChunkBytes) {
		r.err = fmt.Errorf("--chunks %s: a chunk of %s would be over the limit of %s", chosen.text, path, byteSize(maxChunkBytes))
	}
	// A filter's own settings may hold the size of the old chunks.
	s.Chunks, s.Native = chunks, nil
}

// finish returns the error of a rule that failed, or that no array has suited.
func (r *rechunker) finish() error {
	for _, rule := range r.rules {
		switch {
		case rule.used:
		case len(rule.shape) > 1:
			return fmt.Errorf("--chunks %s: no array of %d or more dimensions is stored there", rule.text, len(rule.shape))
		case rule.path != "":
			return fmt.Errorf("--chunks %s: no array is stored there; hdmfgen ls shows the paths, and where links lead", rule.text)
		}
	}
	return r.err
}

// names reports whether the rule is about path itself, and not a group around it.
func (rule *chunkRule) names(path string) bool { return matchesPath(rule.path, path) }

func (rule *chunkRule) covers(path string) bool {
	for path != "/" && !rule.names(path) {
		path, _ = filetree.Split(path)
	}
	return rule.names(path)
}

func (rule *chunkRule) chunksFor(path string, n *driver.Node) []int {
	chunks := slices.Clone(n.Shape)
	if rule.bytes > 0 {
		for box := range filetree.Blocks(n.Shape, nil, n.Type.ItemSize(), rule.bytes) {
			return box.Count
		}
	}
	for d, length := range rule.shape {
		// Only an array that can grow has a use for a chunk that is longer than it.
		canGrow := n.Storage.MaxShape != nil && n.Storage.MaxShape[d] == driver.Unlimited
		if length != wholeDimension && (length < chunks[d] || canGrow && rule.names(path)) {
			chunks[d] = length
		}
	}
	for d, length := range chunks {
		chunks[d] = max(length, 1)
	}
	return chunks
}
