package zarr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/zarr/internal/meta"
)

// The writers of a store meet in its work folder, which goes with the last of
// them. For a writer with the id ID it has:
//
//	ID.alive  the writer's presence
//	ID.turn   while it has the turn, or asks for it; only then does the store change
//	ID.owner  once it owns the tree; the others may then only write chunks
//	ID/       what it has staged for its next Flush
//
// A Flush also leaves a numbered report in log/, if there are others to read it.
const (
	workPrefix = meta.OwnPrefix + "work/"
	logPrefix  = workPrefix + "log/"

	aliveSuffix, turnSuffix, ownerSuffix = ".alive", ".turn", ".owner"
)

// ErrConflict is matched by the error for a change that is refused because it
// would undo or endanger another writer's.
var ErrConflict = errors.New("another writer")

// report tells other writers what a Flush has changed.
type report struct {
	// Tree is set for any change but that of chunks.
	Tree   bool
	Chunks []string
}

// writer is one open file's part in the work folder.
type writer struct {
	store    Store
	id       string
	presence *presence
	owner    bool
	// others has the ids of the other writers, dead ones included, and owners
	// those that own the tree, both as of the last turn.
	others, owners []string

	// nextReport is the number of the first report that is yet to be read. The
	// two fields after it sum up those since this writer joined.
	nextReport    int
	treeChanged   bool
	chunksChanged map[string]bool

	// stage is the prefix for what the next Flush will put in place.
	stage  string
	staged atomic.Int64
	// doubtful is a journal that may have been stored by a Flush that
	// then failed.
	doubtful atomic.Pointer[journal]
}

// join adds a writer to a store, finishes what dead ones have flushed, and
// removes the rest of their work. It calls then while it still has the turn.
func join(ctx context.Context, s Store, then func(*writer) error) (_ *writer, err error) {
	w := &writer{store: s, id: uniqueID(), chunksChanged: map[string]bool{}}
	w.newStage()
	if w.presence, err = announce(ctx, s, w.key(aliveSuffix)); err != nil {
		return nil, fmt.Errorf("cannot write in it: %w", err)
	}
	err = w.inTurn(ctx, func() error {
		if err := w.sweep(ctx); err != nil {
			return err
		}
		w.sweepTop(ctx)
		reports, err := s.List(ctx, logPrefix)
		if err != nil {
			return err
		}
		for _, e := range reports {
			if number, err := strconv.Atoi(e.Name); err == nil {
				w.nextReport = max(w.nextReport, number+1)
			}
		}
		return then(w)
	})
	if err != nil {
		w.abandon(context.WithoutCancel(ctx))
		return nil, err
	}
	return w, nil
}

func (w *writer) key(suffix string) string { return workPrefix + w.id + suffix }

func (w *writer) newStage() {
	w.stage = w.key("/") + uniqueID() + "/"
	w.staged.Store(0)
}

// newKey returns an unused key in the stage.
func (w *writer) newKey() string { return w.stage + strconv.FormatInt(w.staged.Add(1), 10) }

// inTurn runs do while no other writer changes the store, and no journal is left.
func (w *writer) inTurn(ctx context.Context, do func() error) error {
	// If this fails, the others wait until this writer's next turn, or its end.
	defer func() { _ = w.store.Delete(context.WithoutCancel(ctx), w.key(turnSuffix)) }()
	if err := w.takeTurn(ctx); err != nil {
		return err
	}
	if err := w.finishJournal(ctx); err != nil {
		return err
	}
	return do()
}

// takeTurn asks for the turn, and has it if nobody else is asking. Of two that
// ask at once, at least one sees the other, so a Store needs no special call.
func (w *writer) takeTurn(ctx context.Context) error {
	for asking, pause := true, time.Millisecond; ; {
		if asking {
			if err := putNew(ctx, w.store, w.key(turnSuffix), nil); err != nil {
				return err
			}
		}
		taken, err := w.lookAround(ctx)
		switch {
		case err != nil:
			return err
		case !taken && asking:
			return w.presence.check(ctx)
		case !taken:
			asking = true
			continue
		case asking:
			if err := w.store.Delete(ctx, w.key(turnSuffix)); err != nil {
				return err
			}
		}
		asking, pause = false, min(2*pause, time.Second)
		select {
		case <-time.After(rand.N(pause)):
		case <-ctx.Done():
			return fmt.Errorf("waiting for another writer's flush: %w", ctx.Err())
		}
	}
}

// lookAround notes the other writers, and reports whether one asks for the turn.
func (w *writer) lookAround(ctx context.Context) (taken bool, _ error) {
	entries, err := w.store.List(ctx, workPrefix)
	if err != nil {
		return false, err
	}
	w.others, w.owners = nil, nil
	var asking []string
	for _, e := range entries {
		id, _, _ := strings.Cut(strings.TrimSuffix(e.Name, "/"), ".")
		if len(id) != idLength || id == w.id {
			continue
		}
		w.others = append(w.others, id)
		switch e.Name[len(id):] {
		case turnSuffix:
			asking = append(asking, id)
		case ownerSuffix:
			w.owners = append(w.owners, id)
		}
	}
	slices.Sort(w.others)
	w.others = slices.Compact(w.others)
	return w.anyAlive(ctx, asking)
}

func (w *writer) anyAlive(ctx context.Context, ids []string) (bool, error) {
	for _, id := range ids {
		if alive, err := isAlive(ctx, w.store, workPrefix+id+aliveSuffix); alive || err != nil {
			return alive, err
		}
	}
	return false, nil
}

// sweep removes the work of dead writers, and the log if nobody needs it. What
// cannot be removed is in nobody's way, and stays for the next sweep.
func (w *writer) sweep(ctx context.Context) error {
	var living []string
	for _, id := range w.others {
		alive, err := w.anyAlive(ctx, []string{id})
		if err != nil {
			return err
		} else if alive {
			living = append(living, id)
			continue
		}
		_ = w.removeWork(ctx, id)
		_ = w.store.Delete(ctx, workPrefix+id+turnSuffix)
	}
	w.others = living
	if len(living) == 0 {
		_ = removeAll(ctx, w.store, logPrefix)
	}
	return nil
}

func (w *writer) removeWork(ctx context.Context, id string) error {
	return errors.Join(removeAll(ctx, w.store, workPrefix+id+"/"), w.store.Delete(ctx, workPrefix+id+ownerSuffix))
}

// sweepTop removes what killed writers of the first release left at the top of
// the store. It had no work folder.
func (w *writer) sweepTop(ctx context.Context) {
	top, _ := w.store.List(ctx, "")
	for _, e := range top {
		id, isOurs := strings.CutPrefix(strings.TrimSuffix(e.Name, "/"), meta.OwnPrefix)
		if isOurs && len(id) == idLength && isStore(top) {
			_ = remove(ctx, w.store, e.Name)
		}
	}
}

// catchUp reads the reports of other writers. The caller has the turn.
func (w *writer) catchUp(ctx context.Context) error {
	for ; ; w.nextReport++ {
		text, err := readDocument(ctx, w.store, logPrefix+strconv.Itoa(w.nextReport), -1)
		if text == nil {
			return err
		}
		var r report
		_ = json.Unmarshal(text, &r) // one that is cut short was followed by no Flush
		w.treeChanged = w.treeChanged || r.Tree
		for _, key := range r.Chunks {
			w.chunksChanged[key] = true
		}
	}
}

// tell leaves a report. The caller has the turn, and has caught up.
func (w *writer) tell(ctx context.Context, r report) error {
	if len(w.others) == 0 {
		return nil
	}
	text, err := json.Marshal(r)
	if err == nil {
		err = putNew(ctx, w.store, logPrefix+strconv.Itoa(w.nextReport), text)
	}
	if err == nil {
		w.nextReport++
	}
	return err
}

// own makes this the only writer that may change the tree, until it leaves. So
// a second writer is refused at its first change, and a recording never is. The
// caller has the turn.
func (w *writer) own(ctx context.Context) error {
	owned, err := w.anyAlive(ctx, w.owners)
	if err == nil {
		err = w.catchUp(ctx)
	}
	switch {
	case err != nil:
		return err
	case owned:
		return fmt.Errorf("%w is changing the store", ErrConflict)
	case w.treeChanged:
		return fmt.Errorf("%w has changed the store since it was opened; open it again", ErrConflict)
	}
	err = putNew(ctx, w.store, w.key(ownerSuffix), nil)
	w.owner = err == nil
	return err
}

// checkAlone returns an error if another writer has the store open. The caller
// has the turn.
func (w *writer) checkAlone(ctx context.Context) error {
	alive, err := w.anyAlive(ctx, w.others)
	if alive {
		return fmt.Errorf("%w has the store open, so it is not replaced", ErrConflict)
	}
	return err
}

// leave removes this writer's work, after calling last in its turn.
func (w *writer) leave(ctx context.Context, last func() error) error {
	left := false
	err := w.inTurn(ctx, func() error {
		left = true
		// The presence goes before the turn, so that the next to leave finds it gone.
		return errors.Join(last(), w.sweep(ctx), w.removeWork(ctx, w.id), w.presence.withdraw(ctx))
	})
	if !left {
		// A journal may need the stage. The next writer sees to both.
		_ = w.presence.withdraw(ctx)
	}
	w.removeFolder()
	return err
}

// abandon is leave for a writer that has flushed nothing, and so needs no turn.
func (w *writer) abandon(ctx context.Context) {
	_ = w.store.Delete(ctx, w.key(ownerSuffix)) // whatever stays is swept
	_ = w.presence.withdraw(ctx)
	w.removeFolder()
}

// removeFolder removes the work folder if it is empty.
func (w *writer) removeFolder() {
	if dir, ok := w.store.(*dirStore); ok {
		_ = dir.root.Remove(strings.TrimSuffix(workPrefix, "/"))
	}
}
