package wire

import "fmt"

// Damage is the error for bytes that break the format.
type Damage struct {
	What    string
	Offset  uint64
	Problem string
}

func (d *Damage) Error() string {
	return fmt.Sprintf("the %s at offset %d is damaged: %s", d.What, d.Offset, d.Problem)
}

// Damaged returns the [Damage] of the structure at addr.
func (f *File) Damaged(what string, addr Addr, format string, args ...any) error {
	return &Damage{what, max(uint64(addr), uint64(addr)+uint64(f.base)), fmt.Sprintf(format, args...)}
}

// Visited is the parts of a linked structure that a walk has been to. It is what
// stops a damaged one from leading in a circle. The zero value is empty.
type Visited struct {
	few   [8]Addr
	n     int
	many  map[Addr]bool
	bytes uint64
}

// Enter records the n bytes at addr. It is an error to come there again, or to
// enter more bytes than the file has.
func (v *Visited) Enter(f *File, what string, addr Addr, n uint64) error {
	if err := f.Holds(what, addr, n); err != nil {
		return err
	}
	v.bytes += n
	again := v.bytes > f.Size() || v.many[addr]
	for _, a := range v.few[:v.n] {
		again = again || a == addr
	}
	switch {
	case again:
		return f.Damaged(what, addr, "its parts overlap, or lead in a circle")
	case v.n < len(v.few):
		v.few[v.n] = addr
		v.n++
	case v.many == nil:
		v.many = map[Addr]bool{addr: true}
	default:
		v.many[addr] = true
	}
	return nil
}
