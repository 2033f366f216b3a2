package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

var le = binary.LittleEndian

// change is a Patch with the bytes that it replaces.
type change struct {
	stage    Stage
	offset   int64
	old, new []byte
}

// recordPlace names a record. Each has the number after that of the one before.
type recordPlace struct {
	offset int64
	number uint64
}

// record is the patches of one Save. It is stored as:
//
//	8  the offset of the next record, or 0 until there is one
//	4  the CRC-32 of the rest
//	4  the size of the changes
//	8  its number
//	   for each change: 1 stage, 8 offset, 4 length, the old bytes, the new bytes
type record struct {
	recordPlace
	changes []change
}

const recordPrefix, changePrefix = 24, 13

func (r *record) encode() []byte {
	b := le.AppendUint64(make([]byte, 16), r.number)
	for _, c := range r.changes {
		b = le.AppendUint32(le.AppendUint64(append(b, byte(c.stage)), uint64(c.offset)), uint32(len(c.old)))
		b = append(append(b, c.old...), c.new...)
	}
	le.PutUint32(b[12:], uint32(len(b)-recordPrefix))
	le.PutUint32(b[8:], crc32.ChecksumIEEE(b[12:]))
	return b
}

// readRecord returns nil if the record is not there whole. None of its patches
// has then been applied, since those wait until it is durable.
func readRecord(file Bytes, at recordPlace) (*record, error) {
	fileSize, err := file.Size()
	if err != nil || at.offset <= 0 || at.offset > fileSize {
		return nil, err
	}
	b := make([]byte, recordPrefix)
	if err := readPadded(file, b, at.offset); err != nil {
		return nil, err
	}
	size := int64(le.Uint32(b[12:]))
	if le.Uint64(b[16:]) != at.number || size > min(fileSize-at.offset, 1<<30) {
		return nil, nil
	}
	b = append(b, make([]byte, size)...)
	if err := readPadded(file, b[recordPrefix:], at.offset+recordPrefix); err != nil || le.Uint32(b[8:]) != crc32.ChecksumIEEE(b[12:]) {
		return nil, err
	}
	r := &record{recordPlace: at}
	for b = b[recordPrefix:]; len(b) >= changePrefix; {
		stage, offset, n := Stage(b[0]), int64(le.Uint64(b[1:])), int64(le.Uint32(b[9:]))
		b = b[changePrefix:]
		if stage > Tidy || 2*n > int64(len(b)) || offset < 0 || offset > fileSize-n {
			return nil, nil
		}
		r.changes, b = append(r.changes, change{stage, offset, b[:n], b[n : 2*n]}), b[2*n:]
	}
	return r, nil
}

// hasSwitched reports whether the Save has taken place. It has as soon as any of
// its switches is thrown, because all that they lead to was durable by then.
func (r *record) hasSwitched(file io.ReaderAt) (bool, error) {
	for _, c := range r.changes {
		if c.stage != Switch {
			continue
		}
		now := make([]byte, len(c.old))
		if err := readPadded(file, now, c.offset); err != nil || !bytes.Equal(now, c.old) {
			return err == nil, err
		}
	}
	return false, nil
}

// trailer ends a file that has a writer, or whose writer has died. It is stored as:
//
//	8   the signature
//	8   the size of the file
//	16  the offset and number of the latest record
//	8   Store.kept
//	8   the CRC-32 of the rest
type trailer struct {
	latest recordPlace
	kept   wire.Addr
}

const trailerSignature, trailerSize = "\x89HDMFGO1", 48

func (t trailer) encode(fileSize int64) []byte {
	b := []byte(trailerSignature)
	for _, n := range []uint64{uint64(fileSize), uint64(t.latest.offset), t.latest.number, uint64(t.kept)} {
		b = le.AppendUint64(b, n)
	}
	return le.AppendUint64(b, uint64(crc32.ChecksumIEEE(b)))
}

// findTrailer returns the trailer or nil, and the size of the file. A writer may
// be moving or rewriting it meanwhile.
func findTrailer(file Bytes) (*trailer, int64, error) {
	const mostTries, mostTorn = 1000, 10
	b, torn := make([]byte, trailerSize), 0
	for range mostTries {
		size, err := file.Size()
		if err != nil || size == 0 || size%pageSize != 0 {
			return nil, size, err
		}
		if err := readPadded(file, b, size-trailerSize); err != nil {
			return nil, 0, err
		}
		t := trailer{recordPlace{int64(le.Uint64(b[16:])), le.Uint64(b[24:])}, wire.Addr(le.Uint64(b[32:]))}
		switch now, err := file.Size(); {
		case err != nil:
			return nil, 0, err
		case now != size:
		case bytes.Equal(b, t.encode(size)):
			return &t, size, nil
		case !bytes.HasPrefix(b, []byte(trailerSignature)) || torn == mostTorn:
			return nil, size, nil
		default:
			torn++
			time.Sleep(time.Duration(torn) * time.Millisecond)
		}
	}
	return nil, 0, errors.New("the size of the file keeps changing")
}
