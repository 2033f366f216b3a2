package save

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/graph"
)

// stream writes a dataset whose length shows only at its end. One that turns
// out to be small is stored like an array that was given whole.
func (w *writer) stream(ctx context.Context, d *draft, path string, n *driver.Node) error {
	n = new(*n) // which keeps its storage while that of the draft grows
	start := *d.contents
	start.Type, start.Shape, start.Stream, start.Tail = n.Type, append([]int{0}, n.Shape[1:]...), nil, driver.NewData(n.Type, 0)
	growing := *n
	growing.Shape, growing.Storage.MaxShape = start.Shape, array.Unlimited(n.Shape[1:])
	// The stream may not be there to read again, so the backend gets its chance to refuse first.
	sink := &streamSink{w: w, path: path}
	open := func() error {
		sink.made = true
		return w.makeDataset(ctx, d, path, &growing)
	}
	if start.Style != nil {
		if err := open(); err != nil {
			return err
		}
	}
	rows, width, large := array.New(start), max(start.RowLen(), 1), false
	err := d.contents.Stream(ctx, func(block driver.Data) error {
		count := block.Len(d.contents.Type) / width
		if !large && (rows.Rows()+count)*width*array.Weight(n.Type) > largeChunk {
			large = true
			if !sink.made {
				sink.err = open()
			}
			rows.Edit(func(c *array.Contents) { c.Source, c.Storage, c.Style = sink, growing.Storage, nil })
		}
		return cmp.Or(rows.Append(ctx, block, &d.contents.Type, count), sink.err, ctx.Err())
	})
	if err != nil {
		return fmt.Errorf("writing %s: %w", d.path, err)
	}
	end := rows.Snapshot()
	d.node.Shape, n.Shape, d.contents = end.Shape, end.Shape, end
	if large {
		if rest := end.Rows() - end.Stored; rest > 0 && sink.Grow(ctx, end.RowBox(end.Stored, rest), end.Tail) {
			end.Stored, end.Tail = end.Rows(), driver.Data{}
		}
		return sink.err
	}
	if sink.made {
		err = w.dst.Remove(ctx, path)
	}
	if err == nil {
		err = w.dataset(ctx, d, path, n)
	}
	if err != nil {
		// The array keeps what was read, for the next try.
		d.store.Edit(func(c *array.Contents) {
			c.Type, c.Shape, c.Tail, c.Stream = end.Type, slices.Clone(end.Shape), end.Tail, nil
		})
	}
	return err
}

// streamSink is the dataset that a stream is being written to.
type streamSink struct {
	array.Zeros
	w    *writer
	path string
	made bool
	err  error
}

func (s *streamSink) Read(ctx context.Context, box driver.Box, dst driver.Data) error {
	return s.w.dst.Read(ctx, s.path, box, dst)
}

func (s *streamSink) Halted() error { return s.err }

func (s *streamSink) Grow(ctx context.Context, box driver.Box, rows driver.Data) bool {
	_, s.err = graph.Extend(ctx, s.w.dst, s.path, box, rows)
	s.w.advance(int64(max(len(rows.Bytes), box.Len())))
	return s.err == nil
}
