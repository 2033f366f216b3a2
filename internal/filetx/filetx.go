// Package filetx changes a set of files in a folder all together or not at all.
package filetx

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Change adds, replaces or removes one file.
type Change struct {
	// Path is relative to the folder.
	Path string
	// Content is nil for a file that is to go.
	Content []byte
	// Exists is set if the folder has the file.
	Exists bool
}

// CheckFolder fails if something other than a folder is at dir. It may be absent.
func CheckFolder(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file, and the output needs a folder", dir)
	}
	return nil
}

// CheckParents fails if something other than a plain folder, such as a symbolic
// link that may lead anywhere, is on the way from dir to the file of that name.
func CheckParents(dir, name string) error {
	for folder := filepath.Dir(name); folder != "."; folder = filepath.Dir(folder) {
		if info, err := os.Lstat(filepath.Join(dir, folder)); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is in the way: the output needs a plain folder there", filepath.Join(dir, folder))
		}
	}
	return nil
}

// Apply makes the changes in dir, and makes folders as needed. If it fails, dir
// is as it was.
func Apply(dir string, changes []Change) error {
	tx := transaction{tag: rand.Text()[:8]}
	if err := tx.apply(dir, changes); err != nil {
		return errors.Join(err, tx.rollBack())
	}
	return tx.commit()
}

// transaction is a series of changes to files that can be taken back.
type transaction struct {
	// tag makes the names of its temporary files unique.
	tag  string
	undo []func() error
	// old holds the files that were moved aside.
	old []string
}

// apply writes every new file under a hidden name, which is when a full disk
// shows, and only then starts to move files.
func (tx *transaction) apply(dir string, changes []Change) error {
	for _, c := range changes {
		if c.Content == nil {
			continue
		}
		if err := tx.create(tx.hidden(filepath.Join(dir, c.Path), "new"), c.Content); err != nil {
			return err
		}
	}
	for _, c := range changes {
		file := filepath.Join(dir, c.Path)
		if c.Exists {
			if err := tx.rename(file, tx.hidden(file, "old")); err != nil {
				return err
			}
			tx.old = append(tx.old, tx.hidden(file, "old"))
		}
		if c.Content != nil {
			if err := tx.rename(tx.hidden(file, "new"), file); err != nil {
				return err
			}
		}
	}
	return nil
}

// hidden returns a name beside file that the go command ignores.
func (tx *transaction) hidden(file, role string) string {
	return filepath.Join(filepath.Dir(file), "."+filepath.Base(file)+"."+tx.tag+"."+role)
}

func (tx *transaction) create(file string, content []byte) error {
	if err := tx.makeFolder(filepath.Dir(file)); err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	tx.undo = append(tx.undo, func() error { return os.Remove(file) })
	_, err = f.Write(content)
	return errors.Join(err, f.Close())
}

func (tx *transaction) makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(dir) == dir {
		return err
	}
	if err := tx.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); errors.Is(err, fs.ErrExist) {
		return nil // another run has just made it
	} else if err != nil {
		return err
	}
	tx.undo = append(tx.undo, func() error { return os.Remove(dir) })
	return nil
}

func (tx *transaction) rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	tx.undo = append(tx.undo, func() error { return os.Rename(to, from) })
	return nil
}

func (tx *transaction) rollBack() (err error) {
	for _, undo := range slices.Backward(tx.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

func (tx *transaction) commit() (err error) {
	for _, file := range tx.old {
		err = errors.Join(err, os.Remove(file))
		_ = os.Remove(filepath.Dir(file)) // succeeds only for a folder that is now empty
	}
	return err
}
