package dtype

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// Datetime64 is NumPy's datetime64: a count of steps since 1970 in UTC. The
// step is the Unit of the array's [Type].
type Datetime64 int64

// Timedelta64 is NumPy's timedelta64: a count of steps. The step is the Unit of
// the array's [Type].
type Timedelta64 int64

// NaT is the [Datetime64] or [Timedelta64] that is "not a time".
const NaT = math.MinInt64

var errNaT = errors.New("NaT is not a time")

// NewDatetime64 returns t as a count of unit, such as "ns" or "10ms". It fails
// with [ErrLossy] if t lies between two steps or out of range.
func NewDatetime64(t time.Time, unit string) (Datetime64, error) {
	to, err := parseUnit(unit)
	if err != nil {
		return NaT, err
	}
	n, ok := to.count(attoseconds(t))
	if !ok {
		return NaT, fmt.Errorf("%w: %s is not a datetime64[%s]", ErrLossy, t.Format(time.RFC3339Nano), unit)
	}
	return Datetime64(n), nil
}

// Time returns the moment that d counts in unit, in UTC. It fails for [NaT], and
// with [ErrLossy] for a moment too fine or too far for a [time.Time].
func (d Datetime64) Time(unit string) (time.Time, error) {
	from, err := parseUnit(unit)
	if err != nil {
		return time.Time{}, err
	}
	if d == NaT {
		return time.Time{}, errNaT
	}
	if since, ok := from.since1970(int64(d)); ok {
		if t, ok := moment(since); ok {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%w: datetime64[%s] %d does not fit a time.Time", ErrLossy, unit, int64(d))
}

// NewTimedelta64 returns d as a count of unit, such as "ns" or "10ms". It fails
// with [ErrLossy] if d lies between two steps or out of range, and for years
// and months, which have no set length.
func NewTimedelta64(d time.Duration, unit string) (Timedelta64, error) {
	to, err := parseUnit(unit)
	if err != nil {
		return NaT, err
	}
	n, ok := rescale(Timedelta, int64(d), nanosecond, to)
	if !ok {
		return NaT, fmt.Errorf("%w: %v is not a timedelta64[%s]", ErrLossy, d, unit)
	}
	return Timedelta64(n), nil
}

// Duration returns the span that d counts in unit. It fails for [NaT], and with
// [ErrLossy] for years, months and a span too fine or long for a [time.Duration].
func (d Timedelta64) Duration(unit string) (time.Duration, error) {
	from, err := parseUnit(unit)
	if err != nil {
		return 0, err
	}
	if d == NaT {
		return 0, errNaT
	}
	n, ok := rescale(Timedelta, int64(d), from, nanosecond)
	if !ok {
		return 0, fmt.Errorf("%w: timedelta64[%s] %d does not fit a time.Duration", ErrLossy, unit, int64(d))
	}
	return time.Duration(n), nil
}

// step is a unit of time with its multiple.
type step struct {
	scale int
	base  string
}

var nanosecond = step{1, "ns"}

// lengths gives each unit in months, or else in seconds and attoseconds.
var lengths = map[string]struct{ months, seconds, attoseconds int64 }{
	"Y": {months: 12}, "M": {months: 1},
	"W": {seconds: 7 * 86400}, "D": {seconds: 86400}, "h": {seconds: 3600}, "m": {seconds: 60}, "s": {seconds: 1},
	"ms": {attoseconds: 1e15}, "us": {attoseconds: 1e12}, "ns": {attoseconds: 1e9},
	"ps": {attoseconds: 1e6}, "fs": {attoseconds: 1e3}, "as": {attoseconds: 1},
}

func parseUnit(unit string) (step, error) {
	s := step{scale: 1, base: strings.TrimLeft(unit, "0123456789")}
	if digits := strings.TrimSuffix(unit, s.base); digits != "" {
		n, err := strconv.ParseInt(digits, 10, 32)
		if err != nil || n == 0 {
			return s, fmt.Errorf("the multiple of a unit is from 1 to %d", math.MaxInt32)
		}
		s.scale = int(n)
	}
	if s.base == "μs" {
		s.base = "us"
	}
	if _, ok := lengths[s.base]; !ok {
		return s, fmt.Errorf("there is no unit %s; the units are Y, M, W, D, h, m, s, ms, us, ns, ps, fs and as", quote(s.base))
	}
	return s, nil
}

func (s step) String() string {
	if s.scale == 1 {
		return s.base
	}
	return strconv.Itoa(s.scale) + s.base
}

// calendar reports whether the step is counted in months, which differ in length.
func (s step) calendar() bool { return lengths[s.base].months > 0 }

// times returns n steps in months if s is a calendar step, or else in attoseconds.
func (s step) times(n int64) *big.Int {
	l := lengths[s.base]
	length := product(l.seconds, 1e18)
	length.Add(length, big.NewInt(l.months+l.attoseconds))
	return length.Mul(length, product(n, int64(s.scale)))
}

// divide is the reverse of times.
func (s step) divide(length *big.Int) (int64, bool) {
	n, rest := new(big.Int).QuoRem(length, s.times(1), new(big.Int))
	return n.Int64(), rest.Sign() == 0 && n.IsInt64() && n.Int64() != NaT
}

// farthestYear keeps dates well inside what package time can compute with.
const farthestYear = min(200e9, math.MaxInt/16)

// since1970 returns the moment n steps after 1970, in attoseconds.
func (s step) since1970(n int64) (*big.Int, bool) {
	length := s.times(n)
	if !s.calendar() {
		return length, true
	}
	if length.CmpAbs(big.NewInt(farthestYear*12)) > 0 {
		return nil, false
	}
	return attoseconds(time.Date(1970, time.Month(1+length.Int64()), 1, 0, 0, 0, 0, time.UTC)), true
}

// count is the reverse of since1970.
func (s step) count(since *big.Int) (int64, bool) {
	if !s.calendar() {
		return s.divide(since)
	}
	t, ok := moment(since)
	if !ok || !t.Equal(time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC)) {
		return 0, false
	}
	return s.divide(big.NewInt(int64(t.Year()-1970)*12 + int64(t.Month()-1)))
}

// rescale turns a count of one step into a count of another, if that is exact.
func rescale(kind Kind, n int64, from, to step) (int64, bool) {
	if from.calendar() == to.calendar() {
		return to.divide(from.times(n))
	}
	since, ok := from.since1970(n)
	if !ok || kind != Datetime {
		return 0, false
	}
	return to.count(since)
}

// rescaler is rescale for many counts. It does without big numbers where the
// ratio of the steps is small enough.
func rescaler(kind Kind, from, to step) func(int64) (int64, bool) {
	ratio := new(big.Rat).SetFrac(from.times(1), to.times(1))
	if from.calendar() != to.calendar() || !ratio.Num().IsInt64() || !ratio.Denom().IsInt64() {
		return func(n int64) (int64, bool) { return rescale(kind, n, from, to) }
	}
	times, over := ratio.Num().Int64(), ratio.Denom().Int64()
	most := math.MaxInt64 / times
	return func(n int64) (int64, bool) {
		whole := n / over
		return whole * times, n%over == 0 && -most <= whole && whole <= most
	}
}

func attoseconds(t time.Time) *big.Int {
	since := product(t.Unix(), 1e18)
	return since.Add(since, product(int64(t.Nanosecond()), 1e9))
}

// moment is the reverse of attoseconds.
func moment(since *big.Int) (time.Time, bool) {
	seconds, rest := new(big.Int).QuoRem(since, big.NewInt(1e18), new(big.Int))
	if seconds.CmpAbs(big.NewInt(farthestYear*366*86400)) > 0 || rest.Int64()%1e9 != 0 {
		return time.Time{}, false
	}
	return time.Unix(seconds.Int64(), rest.Int64()/1e9).UTC(), true
}

func product(a, b int64) *big.Int { return new(big.Int).Mul(big.NewInt(a), big.NewInt(b)) }
