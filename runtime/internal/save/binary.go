package save

import (
	"math"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/array"
	"github.com/hdmfgen/hdmfgen/runtime/internal/elem"
)

// BinaryForm is a way to store the binary dtype.
type BinaryForm uint8

// The forms of binary. Package hdmf describes them.
const (
	AsStored BinaryForm = iota // what a blob has already, else TaggedOpaque
	TaggedOpaque
	PlainOpaque
	ScalarOpaque
	Uint8
)

func (b BinaryForm) elementType() dtype.Type {
	switch b {
	case PlainOpaque, ScalarOpaque:
		return dtype.Type{Kind: dtype.Opaque, Size: 1}
	case Uint8:
		return dtype.Type{Kind: dtype.Uint, Size: 1}
	}
	return dtype.Binary()
}

func (p *plan) wantsScalar(c *array.Contents) bool {
	return p.Binary == ScalarOpaque && c.Blob && c.Err == nil && elem.IsByte(c.Type) && len(c.Shape) == 1
}

// makeScalar turns a blob into one opaque element. An empty one stays a row of
// no bytes, since no element can be empty.
func (p *plan) makeScalar(d *draft) {
	size := d.contents.Rows()
	if size > math.MaxInt32 {
		p.fault(d, "", "", ruleValue, "a blob of %d bytes is over the limit of 2 GiB for ScalarOpaque; use another form", size)
	} else if size > 0 {
		all, err := d.contents.All(p.ctx)
		p.ok(err)
		p.setContents(d, &array.Contents{Type: dtype.Type{Kind: dtype.Opaque, Size: size}, Tail: all})
	}
}
