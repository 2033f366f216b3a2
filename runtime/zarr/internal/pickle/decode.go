// Package pickle reads and writes the pickled NumPy object arrays in which
// hdmf-zarr keeps references. A pickle is a program for a small stack machine.
// This machine knows only how to build plain data: a name stands for one of a
// fixed list of data types, and nothing is ever imported or called.
package pickle

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
)

// The opcodes of the binary protocols, 2 to 5, that plain data needs.
const (
	opMark, opStop, opNone, opTrue, opFalse     = '(', '.', 'N', 0x88, 0x89
	opProtocol, opFrame                         = 0x80, 0x95
	opInt, opInt1, opInt2, opLong1, opFloat     = 'J', 'K', 'M', 0x8a, 'G'
	opText1, opText4, opText8                   = 0x8c, 'X', 0x8d
	opBytes1, opBytes4, opBytes8, opByteArray   = 'C', 'B', 0x8e, 0x96
	opEmptyList, opAppend, opAppends            = ']', 'a', 'e'
	opEmptyTuple, opTuple                       = ')', 't'
	opTuple1, opTuple2, opTuple3                = 0x85, 0x86, 0x87
	opEmptyDict, opSetItem, opSetItems          = '}', 's', 'u'
	opMemoize, opPut1, opPut4, opGet1, opGet4   = 0x94, 'q', 'r', 'h', 'j'
	opGlobal, opStackGlobal, opReduce, opNewObj = 'c', 0x93, 'R', 0x81
	opBuild                                     = 'b'
)

// operandSize gives the bytes of the unsigned number that follows an opcode.
var operandSize = [256]int{
	opProtocol: 1, opFrame: 8, opInt: 4, opInt1: 1, opInt2: 2, opLong1: 1,
	opText1: 1, opText4: 4, opText8: 8, opBytes1: 1, opBytes4: 4, opBytes8: 8, opByteArray: 8,
	opPut1: 1, opPut4: 4, opGet1: 1, opGet4: 4,
}

// Decode returns the elements of a pickled object array, in row-major order.
// They are values as package pyjson has them: bytes become strings, and tuples
// and the rows of a structured array become lists. Elements may share memory.
func Decode(data []byte) ([]any, error) {
	m := machine{rest: data, memo: map[uint64]any{}}
	for m.err == nil {
		op := m.take(1)
		if m.err == nil && op[0] == opStop {
			break
		}
		if m.err == nil {
			m.step(op[0])
		}
	}
	top, _ := m.pop().(*object)
	if m.err == nil && (top == nil || top.kind != array) {
		m.fail(errors.New("it holds no NumPy array"))
	}
	if m.err == nil {
		if items := m.plain(top, 0); m.err == nil {
			return items.([]any), nil
		}
	}
	return nil, fmt.Errorf("pickle: %w", m.err)
}

// machine keeps its first error, after which its methods return zero values.
type machine struct {
	rest  []byte
	stack []any
	marks []int
	memo  map[uint64]any
	err   error
}

var errMalformed = errors.New("it is malformed")

func (m *machine) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

func (m *machine) take(n uint64) []byte {
	if n > uint64(len(m.rest)) {
		m.fail(errors.New("it is cut short"))
		return nil
	}
	b := m.rest[:n]
	m.rest = m.rest[n:]
	return b
}

func (m *machine) line() string {
	line, _, _ := bytes.Cut(m.rest, []byte("\n"))
	m.take(uint64(len(line)) + 1)
	return string(line)
}

func (m *machine) push(v any) { m.stack = append(m.stack, v) }

func (m *machine) top() any {
	if len(m.stack) == 0 {
		m.fail(errMalformed)
		return nil
	}
	return m.stack[len(m.stack)-1]
}

func (m *machine) pop() any { return m.popN(1)[0] }

func (m *machine) popN(n int) []any {
	if n > len(m.stack) {
		m.fail(errMalformed)
		return make([]any, n)
	}
	items := slices.Clone(m.stack[len(m.stack)-n:])
	m.stack = m.stack[:len(m.stack)-n]
	return items
}

func (m *machine) popMarked() []any {
	last := len(m.marks) - 1
	if last < 0 || m.marks[last] > len(m.stack) {
		m.fail(errMalformed)
		return nil
	}
	n := len(m.stack) - m.marks[last]
	m.marks = m.marks[:last]
	return m.popN(n)
}

func (m *machine) step(op byte) {
	var operand [8]byte
	copy(operand[:], m.take(uint64(operandSize[op])))
	n := binary.LittleEndian.Uint64(operand[:])
	switch op {
	case opProtocol, opFrame:
	case opMark:
		m.marks = append(m.marks, len(m.stack))
	case opNone:
		m.push(nil)
	case opTrue, opFalse:
		m.push(op == opTrue)
	case opInt, opInt1, opInt2:
		m.push(int64(int32(n)))
	case opLong1:
		m.push(m.long(m.take(n)))
	case opFloat:
		copy(operand[:], m.take(8))
		m.push(math.Float64frombits(binary.BigEndian.Uint64(operand[:])))
	case opText1, opText4, opText8:
		m.push(decodeText(m.take(n)))
	case opBytes1, opBytes4, opBytes8, opByteArray:
		m.push(string(m.take(n)))
	case opEmptyList, opEmptyTuple:
		m.push(&object{kind: list})
	case opTuple:
		m.push(&object{kind: list, items: m.popMarked()})
	case opTuple1, opTuple2, opTuple3:
		m.push(&object{kind: list, items: m.popN(int(op-opTuple1) + 1)})
	case opEmptyDict:
		m.push(&object{kind: dict})
	case opAppend:
		m.extend(list, m.popN(1))
	case opAppends:
		m.extend(list, m.popMarked())
	case opSetItem:
		m.extend(dict, m.popN(2))
	case opSetItems:
		m.extend(dict, m.popMarked())
	case opMemoize:
		m.memo[uint64(len(m.memo))] = m.top()
	case opPut1, opPut4:
		m.memo[n] = m.top()
	case opGet1, opGet4:
		v, ok := m.memo[n]
		m.push(v)
		if !ok {
			m.fail(errMalformed)
		}
	case opGlobal:
		m.push(m.global(m.line(), m.line()))
	case opStackGlobal:
		parts := m.popN(2)
		module, _ := parts[0].(string)
		name, _ := parts[1].(string)
		m.push(m.global(module, name))
	case opReduce, opNewObj:
		call := m.popN(2)
		m.push(m.construct(call[0], itemsOf(call[1])))
	case opBuild:
		m.setState(itemsOf(m.pop()))
	default:
		m.fail(fmt.Errorf("opcode %#02x is not one of plain data: %w", op, errors.ErrUnsupported))
	}
}

func (m *machine) extend(want kind, items []any) {
	target, _ := m.top().(*object)
	if target == nil || target.kind != want || want == dict && len(items)%2 != 0 {
		m.fail(errMalformed)
		return
	}
	target.items = append(target.items, items...)
}

// long reads a little-endian integer in two's complement.
func (m *machine) long(b []byte) any {
	b = slices.Clone(b)
	slices.Reverse(b)
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	if n.IsInt64() {
		return n.Int64()
	}
	if !n.IsUint64() {
		m.fail(errors.New("an integer is wider than 64 bits"))
	}
	return n.Uint64()
}

// decodeText reads UTF-8 in which surrogates may appear like other characters.
func decodeText(b []byte) string {
	out := make([]byte, 0, len(b))
	for i := 0; i < len(b); i++ {
		if b[i] == 0xed && i+2 < len(b) {
			out = pyjson.AppendRune(out, 0xd000|rune(b[i+1]&0x3f)<<6|rune(b[i+2]&0x3f))
			i += 2
		} else {
			out = append(out, b[i])
		}
	}
	return string(out)
}
