package dtype

import (
	"fmt"
	"strings"
	"time"
)

var (
	clockLayouts = []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15", "20060102T150405"}
	zoneLayouts  = []string{"Z07:00", "", "Z0700", "Z07", "Z07:00:00", " Z07:00", " Z0700"}
)

// ParseDate reads an ISO 8601 date as any known writer spells it: with T or a
// space, with or without seconds, their fraction, the time of day or the zone.
// No zone means UTC, so that a file reads the same on every machine.
func ParseDate(text string) (time.Time, error) {
	t, _, err := parseDate(text)
	return t, err
}

// HasZone reports whether text is a date that states its time zone.
func HasZone(text string) bool {
	_, zoned, _ := parseDate(text)
	return zoned
}

func parseDate(text string) (t time.Time, zoned bool, err error) {
	if t, err := time.ParseInLocation(time.RFC3339, text, time.UTC); err == nil {
		return t, true, nil
	}
	s := strings.ToUpper(strings.TrimSpace(text))
	if !strings.Contains(s, "T") {
		s = strings.Replace(s, " ", "T", 1)
	}
	if t, err := time.Parse(time.DateOnly, s); err == nil {
		return t, false, nil
	}
	for _, clock := range clockLayouts {
		for _, zone := range zoneLayouts {
			if t, err := time.ParseInLocation(clock+zone, s, time.UTC); err == nil {
				return t, zone != "", nil
			}
		}
	}
	return time.Time{}, false, fmt.Errorf("%.60q is not an ISO 8601 date such as 2024-05-17T09:30:00+02:00", text)
}

// FormatDate spells t as PyNWB does, with nine digits of a second where six
// would lose some.
func FormatDate(t time.Time) string {
	if _, offset := t.Zone(); offset%60 != 0 || max(offset, -offset) >= 24*3600 {
		t = t.UTC() // an offset has no seconds in ISO 8601, and is under a day in Python
	}
	switch nanos := t.Nanosecond(); {
	case nanos == 0:
		return t.Format("2006-01-02T15:04:05-07:00")
	case nanos%1000 == 0:
		return t.Format("2006-01-02T15:04:05.000000-07:00")
	}
	return t.Format("2006-01-02T15:04:05.000000000-07:00")
}
