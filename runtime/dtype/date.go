package dtype

import (
	"fmt"
	"strings"
	"time"
)

var (
	clockLayouts = []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "20060102T150405"}
	zoneLayouts  = []string{"Z07:00", "", "Z0700", "Z07", "Z07:00:00"}
)

// ParseDate reads an ISO 8601 date as any known writer spells it: with T or a
// space, with or without seconds, their fraction, the time of day or the zone.
// No zone means local time.
func ParseDate(text string) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	s := strings.ToUpper(strings.Replace(strings.TrimSpace(text), " ", "T", 1))
	if t, err := time.ParseInLocation(time.DateOnly, s, time.Local); err == nil {
		return t, nil
	}
	for _, clock := range clockLayouts {
		for _, zone := range zoneLayouts {
			if t, err := time.ParseInLocation(clock+zone, s, time.Local); err == nil {
				return t, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%.60q is not an ISO 8601 date such as 2024-05-17T09:30:00+02:00", text)
}

// FormatDate spells t as PyNWB does, with nine digits of a second where six
// would lose some.
func FormatDate(t time.Time) string {
	if _, offset := t.Zone(); offset%60 != 0 {
		t = t.UTC() // ISO 8601 has no seconds in an offset
	}
	switch nanos := t.Nanosecond(); {
	case nanos == 0:
		return t.Format("2006-01-02T15:04:05-07:00")
	case nanos%1000 == 0:
		return t.Format("2006-01-02T15:04:05.000000-07:00")
	}
	return t.Format("2006-01-02T15:04:05.000000000-07:00")
}
