package main

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/hdmfgen/hdmfgen/internal/nwb/gen/core"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
)

const (
	channels    = 64
	sampleBytes = 256 << 20
	chunkRows   = (1 << 20) / (2 * channels)
)

func bytesOf(values []int16) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 2*len(values))
}

// makeSamples stores Gaussian noise of deviation 12 on a slow sine of amplitude 150.
func (w *worker) makeSamples() error {
	values, random := make([]int16, sampleBytes/2), rand.New(rand.NewPCG(1, 2))
	for row := range len(values) / channels {
		wave := 150 * math.Sin(2*math.Pi*8*float64(row)/30000)
		for channel := range channels {
			values[row*channels+channel] = int16(math.Round(wave + 12*random.NormFloat64()))
		}
	}
	return os.WriteFile(filepath.Join(w.dir, "samples"), bytesOf(values), 0o666)
}

// withSamples loads the samples, repeated, and then times use.
func (w *worker) withSamples(repeats int, use func([]int16) error) error {
	f, err := os.Open(filepath.Join(w.dir, "samples"))
	if err != nil {
		return err
	}
	defer f.Close()
	values := make([]int16, repeats*sampleBytes/2)
	for i := range repeats {
		if _, err := f.ReadAt(bytesOf(values)[i*sampleBytes:][:sampleBytes], 0); err != nil {
			return err
		}
	}
	w.begin()
	return use(values)
}

func (w *worker) writeData(data hdmf.AnyArray) error {
	nwb := newFile()
	nwb.Acquisition.Put("raw", newSeries(data, 0))
	return hdmf.Write(w.ctx, w.location(), nwb)
}

func (w *worker) writeSamples(repeats int, options ...hdmf.StorageOption) error {
	return w.withSamples(repeats, func(values []int16) error {
		return w.writeData(hdmf.NewArray(values, len(values)/channels, channels).With(options...))
	})
}

func (w *worker) writeGzip() error {
	return w.writeSamples(1, hdmf.Chunks(chunkRows, channels), hdmf.Shuffle(), hdmf.Gzip(4))
}

func (w *worker) writeZarr() error { return w.writeSamples(1, hdmf.Chunks(chunkRows, channels)) }

func (w *worker) writeArray() error { return w.writeSamples(4) }

func (w *worker) writeBlob() error {
	return w.withSamples(4, func(values []int16) error {
		return w.writeData(hdmf.NewBlobAt(bytes.NewReader(bytesOf(values)), int64(2*len(values))))
	})
}

func (w *worker) writePlain() error {
	return w.withSamples(4, func(values []int16) error {
		f, err := os.Create(w.path)
		if err != nil {
			return err
		}
		_, err = f.Write(bytesOf(values))
		return errors.Join(err, f.Sync(), f.Close())
	})
}

func (w *worker) withData(use func(hdmf.AnyArray) error) error {
	return w.withFile(func(nwb *core.NWBFile) error {
		s, err := nwb.Acquisition.Get(w.ctx, "raw")
		if err != nil {
			return err
		}
		return use(s.(*core.TimeSeries).Data)
	})
}

// got ends the timed part with what was read.
func (w *worker) got(data []byte, err error) error {
	w.finish()
	_, _ = w.digest.Write(data) // never fails
	return err
}

func (w *worker) readArray() error {
	return w.withData(func(data hdmf.AnyArray) error {
		values, err := hdmf.View[int16](data).Read(w.ctx)
		return w.got(bytesOf(values), err)
	})
}

func (w *worker) readBlob() error {
	return w.withData(func(data hdmf.AnyArray) error { return w.got(hdmf.BlobOf(data).Bytes(w.ctx)) })
}

// readPlain reads into the same kind of memory as the runtime does.
func (w *worker) readPlain() error {
	f, err := os.Open(w.path)
	if err != nil {
		return err
	}
	defer f.Close()
	data := make([]byte, 4*sampleBytes)
	_, err = io.ReadFull(f, data)
	return w.got(data, err)
}

func (w *worker) streamIn() error {
	noise := io.LimitReader(rand.NewChaCha8([32]byte{}), 9<<29)
	return w.writeData(hdmf.NewBlob(io.TeeReader(noise, w.digest)))
}

func (w *worker) streamOut() error {
	return w.withData(func(data hdmf.AnyArray) error {
		r, err := hdmf.BlobOf(data).Open(w.ctx)
		if err == nil {
			_, err = io.Copy(w.digest, r)
		}
		return err
	})
}
