package writer

import (
	"errors"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
)

// storedType is an element type with its datatype message.
type storedType struct {
	*element.Element
	body []byte
}

// simpleType is a dtype.Type that has no parts, in a form that can be a key.
type simpleType struct {
	kind                    dtype.Kind
	size                    int
	bigEndian, utf8, region bool
	unit, tag               string
}

func (f *File) typeFor(t *dtype.Type) (*storedType, error) {
	key := simpleType{t.Kind, t.Size, t.BigEndian, t.UTF8, t.Region, t.Unit, t.Tag}
	isSimple := t.Labels == nil && t.Fields == nil && t.Elem == nil
	if known := f.types[key]; known != nil && isSimple {
		return known, nil
	}
	datatype, err := element.Datatype(*t)
	if err != nil {
		return nil, err
	}
	stored := &storedType{element.New(datatype), datatype.Encode()}
	if len(stored.body) > message.MaxSize {
		return nil, errors.New("the description of its type passes HDF5's limit of 64 KiB")
	} else if isSimple {
		f.types[key] = stored
	}
	return stored, nil
}

func (t *storedType) message() message.Message {
	return message.Message{Type: message.TypeDatatype, Flags: message.IsConstant, Body: t.body}
}
