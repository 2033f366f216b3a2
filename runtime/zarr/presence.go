package zarr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
)

// presence is a key that tells other processes whether its holder still lives.
// In a folder it is an empty file under a lock, which ends with the process.
// Where there are no locks it is a lease: a time, which the holder renews.
type presence struct {
	store Store
	key   string
	// end stops the locking or the renewing.
	end func()
}

const (
	leaseLength = 30 * time.Second
	leaseRenew  = 5 * time.Second
)

var (
	// thisProcess signs leases, and heldLeases has the keys of those that are
	// being renewed. So this process need not wait for its own to run out.
	thisProcess = uniqueID()
	heldLeases  sync.Map
)

func announce(ctx context.Context, s Store, key string) (*presence, error) {
	p := &presence{store: s, key: key}
	if dir, ok := s.(*dirStore); ok {
		file, err := dir.createLocked(key)
		if err != nil {
			return nil, err
		} else if file != nil {
			p.end = func() { _ = file.Close() }
			return p, nil
		}
	}
	heldLeases.Store(key, true)
	if err := p.renew(ctx); err != nil {
		heldLeases.Delete(key)
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var renewing sync.WaitGroup
	renewing.Go(func() { p.keepRenewing(ctx) })
	p.end = func() {
		cancel()
		renewing.Wait()
		heldLeases.Delete(key)
	}
	return p, nil
}

// createLocked returns nil if the file system has no locks.
func (d *dirStore) createLocked(key string) (*os.File, error) {
	// Between making and locking, another process may take the file for that of
	// a dead holder and remove it. That does not happen many times in a row.
	for attempt := range 8 {
		var file *os.File
		err := d.inFolder(key, func() (err error) {
			file, err = d.root.OpenFile(key, os.O_RDWR|os.O_CREATE, 0o666)
			return err
		})
		if err != nil {
			return nil, contract.Cause(err)
		}
		if lockFile(file) == nil && d.exists(key) {
			return file, nil
		}
		_ = file.Close()
		time.Sleep(10 * time.Microsecond << attempt)
	}
	return nil, nil
}

func (p *presence) renew(ctx context.Context) error {
	return p.store.Put(ctx, p.key, fmt.Append(nil, thisProcess, " ", time.Now().UnixMilli()))
}

func (p *presence) keepRenewing(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(leaseRenew):
		}
		if p.check(ctx) == nil {
			_ = p.renew(ctx) // there are several tries before the lease runs out
		}
	}
}

var errGivenUp = errors.New("this writer was silent for so long that another has removed its unflushed work")

// check returns an error if another process has taken the holder for dead.
func (p *presence) check(ctx context.Context) error {
	found, err := exists(ctx, p.store, p.key)
	if err == nil && !found {
		return errGivenUp
	}
	return err
}

// withdraw ends the presence even if its key cannot be deleted.
func (p *presence) withdraw(ctx context.Context) error {
	p.end()
	return p.store.Delete(ctx, p.key)
}

// isAlive reports whether the presence at key has a holder. If not it deletes
// the key, so that a holder that was only asleep learns of it.
func isAlive(ctx context.Context, s Store, key string) (bool, error) {
	if dir, ok := s.(*dirStore); ok {
		file, err := dir.open(key)
		if errors.Is(err, fs.ErrNotExist) {
			return false, nil
		} else if err != nil {
			return false, keyError(key, err)
		}
		defer file.Close()
		if isLocked(file) {
			return true, nil
		}
	}
	lease, err := readDocument(ctx, s, key, 100)
	if lease == nil {
		return false, err
	}
	var process string
	var renewed int64
	_, _ = fmt.Sscan(string(lease), &process, &renewed) // anything else has long run out
	alive := time.Since(time.UnixMilli(renewed)).Abs() < leaseLength
	if process == thisProcess {
		_, alive = heldLeases.Load(key)
	}
	if alive {
		return true, nil
	}
	return false, keyError(key, s.Delete(ctx, key))
}
