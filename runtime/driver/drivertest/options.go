package drivertest

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// with closes the file, which has not been flushed, and returns its place with o.
func (s *suite) with(o driver.WriteOptions) driver.Location {
	place, ok := s.loc.(driver.Configurable)
	if !ok {
		s.Skip("the location takes no options")
	}
	s.must(s.f.Close())
	return place.With(o)
}

// createWith stores a file that holds one group.
func (s *suite) createWith(place driver.Location, group string) error {
	f, err := place.Create(s.ctx)
	if err != nil {
		return err
	}
	if err = f.Make(s.ctx, "/"+group, &driver.Node{Kind: driver.Group}); err == nil {
		err = f.Flush(s.ctx)
	}
	return errors.Join(err, f.Close())
}

func testKeepExisting(s *suite) {
	keeping := s.with(driver.WriteOptions{KeepExisting: true})
	s.must(s.createWith(keeping, "first"))
	s.fails("a second Create", s.createWith(keeping, "second"), fs.ErrExist, "")
	s.f = s.start(keeping.Update)
	s.group("/added")
	s.reopen(s.loc.Open)
	s.wantList("/", "added", "first")
	s.must(s.f.Close())

	// With has not changed the location that it was called on.
	s.must(s.createWith(s.loc, "third"))
	s.f = s.start(s.loc.Open)
	s.wantList("/", "third")
}

func testCreateRace(s *suite) {
	keeping := s.with(driver.WriteOptions{KeepExisting: true})
	results := make([]error, 6)
	var writers sync.WaitGroup
	for i := range results {
		writers.Go(func() { results[i] = s.createWith(keeping, fmt.Sprint(i)) })
	}
	writers.Wait()
	var winners []string
	for i, err := range results {
		if err == nil {
			winners = append(winners, fmt.Sprint(i))
		} else {
			s.fails("a later Create", err, fs.ErrExist, "")
		}
	}
	if len(winners) > 0 {
		s.f = s.start(s.loc.Open)
		s.wantList("/", winners...)
	}
}

func testNoSync(s *suite) {
	s.f = s.start(s.with(driver.WriteOptions{NoSync: true}).Create)
	s.vector("/vector", 1, 2)
	s.reopen(s.loc.Open)
	s.wantData("/vector", numbers[int16](1, 2))
}
