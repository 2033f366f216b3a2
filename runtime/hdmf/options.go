package hdmf

import (
	"fmt"

	"github.com/hdmfgen/hdmfgen/runtime/internal/save"
)

// Option adjusts the opening or writing of a file. One that has no bearing on a
// call is ignored. A *[Namespace] is an Option too.
type Option interface {
	// HDMFOption does nothing. It marks the types that are options.
	HDMFOption()
}

type option func(*save.Options) error

func (option) HDMFOption() {}

func gather(at Location, options []Option) (save.Options, error) {
	if at == nil {
		return save.Options{}, errNilLocation
	}
	return gatherOptions(options)
}

func gatherOptions(options []Option) (o save.Options, err error) {
	for _, given := range options {
		if apply, ok := given.(option); ok {
			err = apply(&o)
		} else if ns, _ := given.(*Namespace); ns != nil {
			err = o.Schema.Add(ns)
		} else {
			err = fmt.Errorf("%#v is not an option", given)
		}
		if err != nil {
			break
		}
	}
	return o, err
}

// Strict makes an error of every warning: of whatever [File.Problems] would
// list when reading, and [Validate] when writing.
func Strict() Option {
	return option(func(o *save.Options) error { o.Strict = true; return nil })
}

// Lenient lets [Get] return an object without an error although a stored value did
// not fit its field, which stays empty, or was rounded. [File.Problems] lists those.
func Lenient() Option {
	return option(func(o *save.Options) error { o.Lenient = true; return nil })
}

// Replace lets [Create] take the place of a file that exists.
func Replace() Option {
	return option(func(o *save.Options) error { o.Replace = true; return nil })
}

// Upgrade moves a file to the newer versions of its schema that the bindings have,
// when [Write] or [Create] stores a root that was read from it, or at the first Save
// after [Update]. Only the cached schema and the labels of objects change. The whole
// file must be valid in those versions, and otherwise nothing is written.
func Upgrade() Option {
	return option(func(o *save.Options) error { o.Upgrade = true; return nil })
}

// NoSync lets a write or a Save return before its data has reached the device. It
// is for scratch work: a power cut can then damage the file.
func NoSync() Option {
	return option(func(o *save.Options) error { o.NoSync = true; return nil })
}

// Allow lets a write break the rules with those ids, which end each message.
// It is for files that need not open in PyNWB.
func Allow(rules ...string) Option {
	return option(func(o *save.Options) error { o.Allowed = append(o.Allowed, rules...); return nil })
}

// Progress has report called as datasets are written, with the bytes so far and
// the bytes in all, before compression. A stream adds to the total as it goes.
// report must not use the file or its objects, which may be locked meanwhile.
func Progress(report func(done, total int64)) Option {
	return option(func(o *save.Options) error { o.Progress = report; return nil })
}

// FollowExternal lets a reader follow links to other files, which it otherwise
// only keeps and lists as problems. locate gets the name in the link, which is
// whatever the file's writer put there, and may be relative to the linking file.
// Linked files are only read, so a change to one of their objects is an error.
// They are closed with the first.
func FollowExternal(locate func(name string) (Location, error)) Option {
	return option(func(o *save.Options) error { o.External = locate; return nil })
}

// BinaryForm is a way to store the binary dtype. Every form is read.
type BinaryForm uint8

// The forms of binary. In Zarr the first and last are uint8, and the others void.
const (
	// TaggedOpaque is a row of opaque bytes that h5py presents as uint8. It is the
	// default, since stock PyNWB opens it.
	TaggedOpaque = BinaryForm(save.TaggedOpaque)
	// PlainOpaque is a row of NumPy's V1. Stock PyNWB cannot open the file.
	PlainOpaque = BinaryForm(save.PlainOpaque)
	// ScalarOpaque is one V<N>, of up to 2 GiB, which is held in memory whole.
	// An empty blob is written as PlainOpaque. Stock PyNWB cannot open the file.
	ScalarOpaque = BinaryForm(save.ScalarOpaque)
	// Uint8 is a row of plain uint8, for readers that know no opaque type.
	Uint8 = BinaryForm(save.Uint8)
)

// BinaryAs chooses the form in which blobs are written. Without it, a blob that
// was read from a file keeps its form.
func BinaryAs(form BinaryForm) Option {
	return option(func(o *save.Options) error {
		if form < TaggedOpaque || form > Uint8 {
			return fmt.Errorf("%d is not a form of binary", form)
		}
		o.Binary = save.BinaryForm(form)
		return nil
	})
}
