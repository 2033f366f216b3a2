package array

import "sync"

// Gate makes the arrays that grow along with one, such as data with its timestamps, seem
// to grow at one moment. It is a [sync.RWMutex] whose readers never wait for a writer that
// is itself waiting. So a save may hold many gates, in any order and more than once, as
// long as a writer locks only one.
type Gate struct {
	// Mutex is locked to add rows to the arrays.
	sync.Mutex

	counting sync.Mutex
	holders  int
}

// Hold keeps rows from being added until Release.
func (g *Gate) Hold() {
	g.counting.Lock()
	defer g.counting.Unlock()
	if g.holders++; g.holders == 1 {
		g.Lock()
	}
}

// Release undoes one Hold.
func (g *Gate) Release() {
	g.counting.Lock()
	defer g.counting.Unlock()
	if g.holders--; g.holders == 0 {
		g.Unlock()
	}
}
