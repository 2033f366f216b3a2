// Package message decodes the messages that an object's header is made of. A
// decoder takes its message from a cursor, leaves any error there, and reads
// nothing else of the file.
package message

import (
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

// Type says what a message holds.
type Type uint16

// The types of message that a reader needs.
const (
	TypeNil           Type = 0x00
	TypeDataspace     Type = 0x01
	TypeLinkInfo      Type = 0x02
	TypeDatatype      Type = 0x03
	TypeOldFill       Type = 0x04
	TypeFill          Type = 0x05
	TypeLink          Type = 0x06
	TypeExternalFiles Type = 0x07
	TypeLayout        Type = 0x08
	TypeFilters       Type = 0x0b
	TypeAttribute     Type = 0x0c
	TypeSharedTable   Type = 0x0f
	TypeContinuation  Type = 0x10
	TypeSymbolTable   Type = 0x11
	TypeDriverInfo    Type = 0x14
	TypeAttributeInfo Type = 0x15
	TypeLinkCount     Type = 0x16
	TypeCacheImage    Type = 0x18
	// LastType is the highest that the format has.
	LastType = TypeCacheImage
)

var typeNames = [...]string{
	TypeDataspace: "dataspace", TypeLinkInfo: "link info", TypeDatatype: "datatype", TypeOldFill: "fill value",
	TypeFill: "fill value", TypeLink: "link", TypeLayout: "layout", TypeFilters: "filter list", TypeAttribute: "attribute",
	TypeSharedTable: "shared message table", TypeContinuation: "continuation", TypeSymbolTable: "symbol table",
	TypeAttributeInfo: "attribute info", TypeLinkCount: "link count",
}

func (t Type) String() string {
	if int(t) < len(typeNames) && typeNames[t] != "" {
		return typeNames[t]
	}
	return fmt.Sprint("message of type ", int(t))
}

// Flags of a message.
const (
	// IsShared says that the body is a [Shared] that leads to the real one.
	IsShared = 1 << 1
	// MustUnderstand forbids reading the object to whoever does not know the type.
	MustUnderstand = 1 << 7
)

// Message is a message as it is stored.
type Message struct {
	Type  Type
	Flags uint8
	// Addr is where Body is. Body must not be changed.
	Addr wire.Addr
	Body []byte
}

// Cursor returns a cursor over the body.
func (m *Message) Cursor(f *wire.File) wire.Cursor { return f.Over(m.Type.String(), m.Addr, m.Body) }
