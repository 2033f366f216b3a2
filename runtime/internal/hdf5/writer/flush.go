package writer

import (
	"context"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/store"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// saved is an object's header as a Save has left it.
type saved struct {
	contents
	// block is where the messages are, or undefined in another writer's header.
	block wire.Addr
	frame frame
	// slot leads to the block, if sector is set.
	slot   wire.Addr
	sector *sector
}

// sector is one that is filled with slots.
type sector struct {
	addr wire.Addr
	// used is how many of its bytes have been handed out, and slots how many of
	// those are still needed.
	used, slots int
}

// plan is the headers of the next Save.
type plan struct {
	*File
	next    map[*node]*saved
	patches []store.Patch
	// copies are blocks that only stand in for the old messages until the switch.
	copies []wire.Addr
	buffer []byte
}

// Flush implements driver.File.
func (f *File) Flush(ctx context.Context) error {
	return f.call(ctx, "flush", f.disk.String(), func() error {
		if len(f.changed) > 0 || len(f.removed) > 0 {
			if err := f.save(ctx); err != nil {
				return err
			}
		}
		return f.disk.Publish(ctx)
	})
}

// save makes one Save of all changes. If it fails they are all still there.
func (f *File) save(ctx context.Context) error {
	f.stale = true
	f.changed = slices.DeleteFunc(f.changed, func(n *node) bool { return n.links == 0 })

	// 1. Write all that lies beneath the headers, and note in their messages where.
	f.appending = true
	err := f.chunks.Flush(ctx)
	f.appending = false
	for i := 0; i < len(f.changed) && err == nil; i++ {
		err = f.settle(ctx, f.changed[i])
	}
	if err != nil {
		return err
	}

	// 2. Write the messages, and plan how the headers come to lead to them.
	p := &plan{File: f, next: make(map[*node]*saved, len(f.changed))}
	err = p.addHeaders()

	// 3. Commit.
	if err == nil {
		f.sealHeaps()
		err = f.store.Commit(ctx, p.patches)
	}

	// 4. Free the headers that have lost.
	for _, addr := range p.copies {
		f.store.Free(addr, 0)
	}
	for _, n := range f.changed {
		if err != nil {
			f.release(p.next[n], n.saved)
			continue
		}
		f.release(n.saved, p.next[n])
		n.saved, n.changed, n.moved = p.next[n], false, false
	}
	if err == nil {
		f.changed, f.removed = nil, nil
		_ = f.closeLastSave() // which has only been read
	}
	return err
}

// settle brings the messages of n up to date.
func (f *File) settle(ctx context.Context, n *node) (err error) {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case n.group != nil:
		err = f.settleGroup(ctx, n)
	case n.dataset != nil:
		err = n.dataset.settle(ctx)
	}
	if err == nil {
		err = f.settleAttributes(n)
	}
	if len(n.messages) > mostMessages {
		n.version = 2
	}
	return err
}

func (p *plan) addHeaders() error {
	var existing []*node
	for _, n := range p.changed {
		if n.saved != nil {
			existing = append(existing, n)
		} else if err := p.addNew(n); err != nil {
			return err
		}
	}
	for _, family := range families(existing) {
		if err := p.addFamily(family); err != nil {
			return err
		}
	}
	// A reference that has outlived its target must not find what takes its space.
	for _, addr := range p.removed {
		p.patch(store.Tidy, addr, []byte{0})
	}
	return nil
}

func (p *plan) patch(stage store.Stage, addr wire.Addr, b []byte) {
	p.patches = append(p.patches, store.Patch{Stage: stage, Addr: addr, Bytes: b})
}

func (p *plan) putBlock(c contents, f frame) (wire.Addr, error) {
	p.buffer = c.block(f, p.buffer)
	return p.store.Put(p.buffer)
}

// addNew needs no patch, since nothing leads to a new object until its group is switched.
func (p *plan) addNew(n *node) (err error) {
	next := &saved{contents: n.contents, frame: n.tight()}
	if next.block, err = p.putBlock(n.contents, next.frame); err != nil {
		return err
	}
	p.next[n] = next
	return p.store.Write(n.addr, n.version.stub(n.links, next.frame.count+1, next.block, next.frame.size))
}

// families sorts objects into those that must switch together. That is all of them
// if a sector has room. Otherwise a group stays with its datasets, because PyNWB
// refuses a table whose columns differ in length, and with the other end of a move.
func families(nodes []*node) (all [][]*node) {
	if slotBytes(nodes) <= store.SectorSize {
		return [][]*node{nodes}
	}
	numbers := map[*node]int{}
	for _, n := range nodes {
		head := n
		if n.kind != driver.Group {
			head = n.parent
		}
		if head != nil && head.moved {
			head = nil
		}
		if _, ok := numbers[head]; !ok {
			numbers[head], all = len(all), append(all, nil)
		}
		all[numbers[head]] = append(all[numbers[head]], n)
	}
	return all
}

func slotBytes(nodes []*node) (size int) {
	for _, n := range nodes {
		size += wire.Padded(n.version.slotSize())
	}
	return size
}

// addFamily keeps the slots that a family has if they will do. A recorder that goes
// on changing the same objects gets new ones only once.
func (p *plan) addFamily(family []*node) error {
	canStay := func(n *node) bool {
		return n.saved.sector != nil && n.saved.version == n.version && n.fits(n.saved.frame)
	}
	size := slotBytes(family)
	regroup := size <= store.SectorSize && slices.ContainsFunc(family, func(n *node) bool {
		return !canStay(n) || n.saved.sector != family[0].saved.sector
	})
	if regroup {
		if err := p.makeRoomForSlots(size); err != nil {
			return err
		}
	}
	for _, n := range family {
		next := *n.saved
		next.contents, next.block = n.contents, wire.Undefined
		p.next[n] = &next
		if regroup || !canStay(n) {
			if err := p.redirect(n, &next); err != nil {
				return err
			}
		} else if n.version == 1 && n.links > n.saved.links {
			p.patch(store.Prepare, n.addr+linkCountAt, le.AppendUint32(nil, uint32(n.links)))
		}
		// A count of links that is too high for a while does no harm.
		if n.version == 1 && n.links < n.saved.links {
			p.patch(store.Tidy, n.addr+linkCountAt, le.AppendUint32(nil, uint32(n.links)))
		}
		block, err := p.putBlock(n.contents, next.frame)
		if err != nil {
			return err
		}
		next.block = block
		p.patch(store.Switch, next.slot, n.version.slot(block, next.frame.size))
	}
	return nil
}

// redirect has the header of n lead through a new slot to a copy of its old
// messages, which changes nothing that a reader can see.
func (p *plan) redirect(n *node, next *saved) error {
	v, old := n.version, n.saved.contents
	if err := p.makeRoomForSlots(v.slotSize()); err != nil {
		return err
	}
	old.version = v
	next.frame, next.sector, next.slot = around(old, n.contents), p.slots, p.slots.addr+wire.Addr(p.slots.used)
	p.slots.used += wire.Padded(v.slotSize())
	p.slots.slots++
	block, err := p.putBlock(old, next.frame)
	if err != nil {
		return err
	}
	p.copies = append(p.copies, block)
	p.patch(store.Prepare, n.addr, v.stub(max(old.links, n.links), next.frame.count+2, next.slot, v.slotSize()))
	return p.store.Write(next.slot, v.slot(block, next.frame.size))
}

func (f *File) makeRoomForSlots(size int) error {
	if f.slots != nil && f.slots.used+size <= store.SectorSize {
		return nil
	}
	addr, err := f.store.AllocSectors(1)
	if err != nil {
		return err
	}
	f.dropSlot(f.slots)
	f.slots = &sector{addr: addr, slots: 1} // which keeps it until it is full
	return nil
}

func (f *File) dropSlot(s *sector) {
	if s == nil {
		return
	}
	s.slots--
	if s.slots == 0 {
		f.store.Free(s.addr, store.SectorSize)
	}
}

// release frees what a header has that its rival does not. Either may be nil.
func (f *File) release(s, rival *saved) {
	if s == nil {
		return
	}
	f.store.Free(s.block, uint64(s.frame.size))
	if rival == nil || rival.slot != s.slot {
		f.dropSlot(s.sector)
	}
}

// stubs is the unused part of some sectors that are filled with stubs.
type stubs struct {
	next, end wire.Addr
	made      int
}

// newStub returns the address for a new object. No stub crosses a sector, so a
// power cut cannot tear it.
func (f *File) newStub() (wire.Addr, error) {
	s := &f.stubs
	if left := store.SectorSize - s.next%store.SectorSize; left < stubSize {
		s.next += left
	}
	if s.next == s.end {
		n := min(1+s.made/64, 32) // so that a few take little room, and many lie together
		addr, err := f.store.AllocSectors(n)
		if err != nil {
			return 0, err
		}
		s.next, s.end = addr, addr+wire.Addr(n*store.SectorSize)
	}
	s.next, s.made = s.next+stubSize, s.made+1
	return s.next - stubSize, nil
}
