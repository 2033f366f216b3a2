package dtype_test

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

func TestParseDate(t *testing.T) {
	moment := time.Date(2020, 1, 2, 1, 4, 0, 0, time.UTC)
	for text, want := range map[string]time.Time{
		"2020-01-02T01:04:00Z":                moment,
		"2020-01-02T03:04:00.000000001+02:00": moment.Add(1),
		"2020-01-02 03:04:00.5+0200":          moment.Add(time.Second / 2),
		"2020-01-01T23:04-02":                 moment,
		"20200102T010400Z":                    moment,
		"2020-01-02T01:04:00":                 time.Date(2020, 1, 2, 1, 4, 0, 0, time.UTC),
		"2020-01-02":                          time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC),
		"2020-01-02 03:04:00 +0200":           moment,
		"2020-01-02T03:04:00 +02:00":          moment,
		"2020-01-02T01Z":                      moment.Truncate(time.Hour),
	} {
		if got, err := dtype.ParseDate(text); err != nil || !got.Equal(want) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "2020-13-01", "02.01.2020", "2020-01-02T25:00:00Z"} {
		if _, err := dtype.ParseDate(text); err == nil || !strings.Contains(err.Error(), "ISO 8601") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestDatesRoundTrip(t *testing.T) {
	if got := dtype.FormatDate(time.Date(2020, 1, 1, 1, 2, 3, 456e6, time.UTC)); got != "2020-01-01T01:02:03.456000+00:00" {
		t.Errorf("got %s", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", rapid.IntRange(-30*3600, 30*3600).Draw(t, "offset"))
		want := time.Unix(rapid.Int64Range(-6e10, 2e11).Draw(t, "seconds"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanos")).In(zone)
		if got, err := dtype.ParseDate(dtype.FormatDate(want)); err != nil || !got.Equal(want) {
			t.Fatalf("%v came back as %v, %v", want, got, err)
		}
	})
}
