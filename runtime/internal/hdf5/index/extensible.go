package index

import (
	"context"
	"math/bits"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// extensibleArray is the index of a dataset with one unlimited axis. Its first
// entries are in the root. The rest are in tiers, of which tier t has 2^⌊t/2⌋
// blocks of smallest·2^⌈t/2⌉ entries. The root lists the blocks of the first
// tiers itself, and for each later tier leads to a list.
type extensibleArray struct {
	pages
	smallest uint64
	// rootTiers is how many tiers have their blocks in the root.
	rootTiers int
	// offsetSize is the width of the number that lists and blocks start with.
	offsetSize uint64
	// These are the parts of the root.
	first, blocks, lists []byte
}

// openExtensibleArray also returns a number above that of every stored chunk.
func openExtensibleArray(ctx context.Context, f *wire.File, addr wire.Addr) (array, uint64, error) {
	a := &extensibleArray{pages: pages{file: f, what: "extensible array"}}
	c := f.Checked(ctx, a.what, addr, uint64(12+6*f.LengthSize+f.OffsetSize))
	c.Signature("EAHD")
	c.Version(0, 0)
	c.Skip(1) // whether chunks are filtered, which the size of an entry tells too
	entrySize, lenBits, inRoot, smallest, shortestList, pageBits := c.U8(), c.U8(), c.U8(), c.Uint(1), c.Uint(1), c.U8()
	c.Skip(4 * f.LengthSize) // statistics
	n := c.Length()
	c.Length()
	root := c.Addr()
	a.entrySize, a.pageLen, a.smallest, a.offsetSize = uint64(entrySize), 1<<pageBits, smallest, uint64(lenBits+7)/8
	a.rootTiers = 2 * (bits.Len64(shortestList) - 1)
	tiers := lenBits - bits.Len64(smallest) + 2
	if entrySize < f.OffsetSize || pageBits > maxPageBits || lenBits > 62 || n > 1<<lenBits ||
		bits.OnesCount64(smallest) != 1 || bits.OnesCount64(shortestList) != 1 || tiers < max(a.rootTiers, 1) {
		c.Fail("its parameters are impossible")
	}
	if c.Err != nil || root == wire.Undefined {
		return a, 0, c.Err
	}
	firstSize, blocksSize, listsSize := inRoot*entrySize, 2*int(shortestList-1)*f.OffsetSize, (tiers-a.rootTiers)*f.OffsetSize
	c = f.Checked(ctx, a.what, root, uint64(6+f.OffsetSize+firstSize+blocksSize+listsSize))
	c.Signature("EAIB")
	c.Skip(2 + f.OffsetSize)
	a.first, a.blocks, a.lists = c.Bytes(firstSize), c.Bytes(blocksSize), c.Bytes(listsSize)
	return a, n, c.Err
}

func (a *extensibleArray) run(ctx context.Context, i uint64) ([]byte, uint64, error) {
	f, inRoot := a.file, uint64(len(a.first))/a.entrySize
	if i < inRoot {
		return a.first[i*a.entrySize:], inRoot - i, nil
	}
	tier := bits.Len64((i-inRoot)/a.smallest+1) - 1
	i -= inRoot + (1<<tier-1)*a.smallest
	blockCount, blockLen := uint64(1)<<(tier/2), a.smallest<<((tier+1)/2)
	prefix, addrSize := uint64(6+f.OffsetSize)+a.offsetSize, uint64(f.OffsetSize)
	var blocks, written []byte
	if tier < a.rootTiers {
		before := 1<<(tier/2) + 1<<((tier+1)/2) - 2
		blocks = a.blocks[before*f.OffsetSize:]
	} else {
		list := f.Addr(a.lists[(tier-a.rootTiers)*f.OffsetSize:])
		if list == wire.Undefined {
			return nil, blockCount*blockLen - i, nil
		}
		var bitmapSize uint64
		if blockLen > a.pageLen {
			bitmapSize = blockCount * ((a.count(blockLen) + 7) / 8)
		}
		c := f.Checked(ctx, a.what, list, prefix+bitmapSize+blockCount*addrSize)
		c.Signature("EASB")
		c.Skip(int(prefix) - 4)
		written, blocks = c.Bytes(int(bitmapSize)), c.Rest()
		if c.Err != nil {
			return nil, 0, c.Err
		}
	}
	block := i / blockLen
	switch addr := f.Addr(blocks[block*addrSize:]); {
	case addr == wire.Undefined:
		return nil, blockLen - i%blockLen, ctx.Err()
	case len(written) == 0:
		return a.inBlock(ctx, "EADB", addr, prefix, blockLen, i%blockLen)
	default:
		return a.inPage(ctx, addr, prefix, blockLen, i%blockLen, written, block*a.count(blockLen))
	}
}
