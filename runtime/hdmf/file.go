package hdmf

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/save"
)

// Location is a place where a file is, or will be. A backend makes one.
type Location = driver.Location

// File is an open file. It yields one object for each place in it, however
// often and by whatever way that is reached.
type File struct {
	file    *save.File
	closing sync.Once
}

// Open opens a file for reading. Among the options, give the [Namespace] of each
// package whose types are wanted; those that it imports come along.
func Open(ctx context.Context, at Location, options ...Option) (*File, error) {
	return open(ctx, at, false, options)
}

// Update is [Open] for a file that is to be changed in place, by [File.Save].
// The file keeps the version of the schema that it was written with, unless
// [Upgrade] is given.
func Update(ctx context.Context, at Location, options ...Option) (*File, error) {
	return open(ctx, at, true, options)
}

var (
	errNilLocation = errors.New("the location is nil")
	errNilFile     = fmt.Errorf("the file has not been opened: %w", fs.ErrInvalid)
)

func (f *File) isNil() bool { return f == nil || f.file == nil }

func open(ctx context.Context, at Location, update bool, options []Option) (*File, error) {
	o, err := gather(at, options)
	if err != nil {
		return nil, err
	}
	f, err := save.Open(ctx, at, update, o)
	if err != nil {
		return nil, err
	}
	return &File{file: f}, nil
}

// Write stores root and all that is in it as a file, in place of any that is
// there. It first checks the whole tree, and returns every violation at once as
// [Problems]. If it fails, for that or any other reason, the old file stays.
func Write(ctx context.Context, at Location, root Object, options ...Option) error {
	o, err := gather(at, options)
	if err != nil {
		return err
	}
	return save.Write(ctx, at, root, o)
}

// Create is [Write], but leaves the file open as [Update] would. From then on
// the objects and arrays belong to it, even those read from another file. It
// refuses to replace a file, with an error that matches [io/fs.ErrExist], unless
// it is given [Replace].
func Create(ctx context.Context, at Location, root Object, options ...Option) (*File, error) {
	o, err := gather(at, options)
	if err != nil {
		return nil, err
	}
	f, err := save.Create(ctx, at, root, o)
	if err != nil {
		return nil, err
	}
	return &File{file: f}, nil
}

// Validate returns what [Write] would object to, along with warnings, which
// Write lets pass: a violation that came unchanged from a file, for one. The
// error is for a file that could not be read.
func Validate(ctx context.Context, root Object, options ...Option) (Problems, error) {
	o, err := gatherOptions(options)
	if err != nil {
		return nil, err
	}
	return save.Validate(ctx, root, o)
}

// Get returns the object at a path of f, such as "/" or "/acquisition/raw", as
// [As] would give it. A path that leads nowhere matches [io/fs.ErrNotExist].
//
// Where a stored value does not fit its field, or had to be rounded, Get returns
// the object together with [Problems] as the error. See [Lenient].
func Get[T Object](ctx context.Context, f *File, path string) (T, error) {
	var none T
	if f.isNil() {
		return none, errNilFile
	}
	wanted := typeOf[T]()
	if wanted != nil {
		if err := f.file.Use(wanted.Namespace); err != nil {
			return none, err
		}
	}
	x, err := f.file.Get(ctx, path, wanted)
	if err != nil {
		err = fmt.Errorf("%s: %w", f.file.Location, err)
	}
	t, ok := As[T](x)
	if !ok && x != nil {
		return none, fmt.Errorf("%s: %s is read as %s, which does not fit %s", f.file.Location, path, qualified(x), reflect.TypeFor[T]())
	}
	return t, err
}

// Problems lists what did not fit the bindings in the objects read so far.
func (f *File) Problems() Problems {
	if f.isNil() {
		return nil
	}
	return f.file.Problems()
}

// Save checks and stores every change to the file's objects, with all that was
// appended, and flushes it: that much outlives the process, however it ends.
// Its cost is that of the changes, and of comparing the objects in memory. After
// an error the file is as it was, and Save can be called again.
func (f *File) Save(ctx context.Context) error {
	if f.isNil() {
		return errNilFile
	}
	return f.file.Save(ctx)
}

// Refresh moves a file from [Open] on to the latest Save of whoever is writing it.
// Until then a reader sees the one Save that it opened. The objects and arrays that
// have been read stay valid, and show their new fields and rows, unless they have
// been moved, replaced or removed. Refresh sets fields, so it needs the caller's lock.
func (f *File) Refresh(ctx context.Context) error {
	if f.isNil() {
		return errNilFile
	}
	return f.file.Refresh(ctx)
}

// Close saves a file that is open for writing, and closes it. If that Save fails,
// Close returns its error but still stores every appended row, or names those that
// it could not. It also reports what more rows would have cured, such as data
// without their timestamps. Later calls do nothing.
func (f *File) Close() (err error) {
	if f.isNil() {
		return errNilFile
	}
	f.closing.Do(func() { err = errors.Join(f.file.Finish(), f.file.Close()) })
	return err
}

// Discard closes the file and gives up the changes since the last Save. Elements
// that [Array.Write] has changed may stay changed. Later calls do nothing.
func (f *File) Discard() (err error) {
	if f.isNil() {
		return errNilFile
	}
	f.closing.Do(func() { err = f.file.Close() })
	return err
}
