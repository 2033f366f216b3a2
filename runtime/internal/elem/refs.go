package elem

import (
	"strconv"
	"strings"
	"sync"
)

// Refs stands in for references to objects that have no path yet. It gives
// each object a token, which no path can be mistaken for. The zero value is
// ready for use, by several goroutines.
type Refs struct {
	mu      sync.Mutex
	objects []any
	tokens  map[any]string
}

const tokenPrefix = "#"

// Token returns the token of object.
func (r *Refs) Token(object any) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	token, ok := r.tokens[object]
	if !ok {
		if r.tokens == nil {
			r.tokens = map[any]string{}
		}
		token = tokenPrefix + strconv.Itoa(len(r.objects))
		r.tokens[object], r.objects = token, append(r.objects, object)
	}
	return token
}

// Object returns the object that ref stands for, or false if ref is a path.
func (r *Refs) Object(ref string) (any, bool) {
	digits, ok := strings.CutPrefix(ref, tokenPrefix)
	if !ok || r == nil {
		return nil, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	i, err := strconv.Atoi(digits)
	if err != nil || i < 0 || i >= len(r.objects) {
		return nil, false
	}
	return r.objects[i], true
}
