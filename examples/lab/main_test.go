package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestLab(t *testing.T) {
	const want = `: mouse-17 on 2026-03-14
video, at 25 Hz, from the overhead camera
  clip: 2350 bytes of video/mp4; the same as went in: true
  still: a PNG of (96,64) pixels
voltage, at 30000 Hz, from the four-channel amplifier
  samples: int16[30000 4], of 0.25 µV a count; row 100 is [166 328 481 621]
at 0.25 s: burst, in /recordings/voltage
at 0.5 s: crosses the middle, in /recordings/video
`
	for _, name := range []string{"session.h5", "session.zarr"} {
		path, out := filepath.Join(t.TempDir(), name), new(strings.Builder)
		if err := run(t.Context(), path, out); err != nil || out.String() != path+want {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
}
