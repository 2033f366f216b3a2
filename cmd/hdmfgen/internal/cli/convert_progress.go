package cli

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// redrawEvery is also how long work must last for a bar to appear at all.
const redrawEvery = 100 * time.Millisecond

// progressBar redraws one line of a terminal. With no width it draws nothing.
type progressBar struct {
	w           io.Writer
	width       int
	start, last time.Time
	drawn       bool
}

func newProgressBar(w io.Writer, width int) *progressBar {
	now := time.Now()
	return &progressBar{w: w, width: width, start: now, last: now}
}

func (b *progressBar) show(done, total int64) {
	if b.width == 0 || total <= 0 || done <= 0 || time.Since(b.last) < redrawEvery {
		return
	}
	b.last, b.drawn = time.Now(), true
	part, seconds := min(float64(done)/float64(total), 1), b.last.Sub(b.start).Seconds()
	left := time.Duration(seconds * (1 - part) / part * float64(time.Second)).Round(time.Second)
	line := fmt.Sprintf("%3.0f%%  %s of %s  %s/s  %s left", 100*part, byteSize(done), byteSize(total), byteSize(int64(float64(done)/seconds)), left)
	const cells = 20
	filled := int(part * cells)
	if len(line)+cells+3 < b.width {
		line = "[" + strings.Repeat("#", filled) + strings.Repeat("-", cells-filled) + "] " + line
	}
	fmt.Fprintf(b.w, "\r%-*.*s", b.width-1, b.width-1, line)
}

func (b *progressBar) clear() {
	if b.drawn {
		fmt.Fprintf(b.w, "\r%*s\r", b.width-1, "")
	}
}
