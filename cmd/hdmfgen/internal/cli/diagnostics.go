package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"github.com/hdmfgen/hdmfgen/spec"
)

// printDiagnostics writes each finding with its source line, a caret and the
// cure. It uses colour only on a terminal.
func printDiagnostics(w io.Writer, found spec.Diagnostics) {
	writeDiagnostics(w, found, wantsColour(w))
}

func wantsColour(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func writeDiagnostics(w io.Writer, found spec.Diagnostics, colour bool) {
	const bold, faint, red, yellow, cyan = "1", "2", "1;31", "1;33", "36"
	paint := func(style, text string) string {
		if colour {
			return "\x1b[" + style + "m" + text + "\x1b[0m"
		}
		return text
	}
	out := bufio.NewWriter(w)
	defer out.Flush()
	for _, d := range found {
		severity := red
		if d.Warning {
			severity = yellow
		}
		fmt.Fprintf(out, "%s %s %s %s\n", paint(bold, printable(d.Pos.String())+":"), paint(severity, d.Severity()+":"),
			printable(d.Message), paint(faint, "["+d.Rule+"]"))
		if strings.TrimSpace(d.Excerpt) != "" {
			line, column := excerpt(d.Excerpt, d.Pos.Column)
			fmt.Fprintf(out, "%s %s\n", paint(faint, fmt.Sprintf("%5d |", d.Pos.Line)), line)
			fmt.Fprintf(out, "%s %*s%s\n", paint(faint, "      |"), column, "", paint(severity, "^"))
		}
		if d.Hint != "" {
			fmt.Fprintf(out, "%s %s\n", paint(faint, "      ="), paint(cyan, printable(d.Hint)))
		}
	}
}

// excerpt returns the part of a line around a column, safe to print, and the
// number of terminal cells before that column.
func excerpt(line string, column int) (text string, cells int) {
	const before, after = 60, 50
	split := len(line)
	for i := range line {
		column--
		if column <= 0 {
			split = i
			break
		}
	}
	left, right := line[:split], line[split:]
	if len(left) > before {
		left = "..." + strings.ToValidUTF8(left[len(left)-before:], "")
	}
	if room := after + max(0, before-len(left)); len(right) > room {
		right = strings.ToValidUTF8(right[:room], "") + "..."
	}
	left, right = printable(left), printable(right)
	for _, r := range left {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return left + right, cells
}

// printDiagnosticsJSON writes one array, which is empty if nothing was found.
func printDiagnosticsJSON(w io.Writer, found spec.Diagnostics) error {
	type record struct {
		File     string `json:"file"`
		Line     int    `json:"line"`
		Column   int    `json:"column"`
		Severity string `json:"severity"`
		Rule     string `json:"rule"`
		Message  string `json:"message"`
		Hint     string `json:"hint,omitempty"`
	}
	records := make([]record, len(found))
	for i, d := range found {
		records[i] = record{d.Pos.File, d.Pos.Line, d.Pos.Column, d.Severity(), d.Rule, d.Message, d.Hint}
	}
	return printJSON(w, records)
}

// printDiagnosticsGitHub writes the workflow commands that make annotations.
func printDiagnosticsGitHub(w io.Writer, found spec.Diagnostics) {
	data := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	for _, d := range found {
		place := "file=" + property.Replace(printable(d.Pos.File))
		if d.Pos.Line > 0 {
			place += fmt.Sprintf(",line=%d,col=%d", d.Pos.Line, max(d.Pos.Column, 1))
		}
		message := d.Message
		if d.Hint != "" {
			message += "; " + d.Hint
		}
		fmt.Fprintf(w, "::%s %s,title=%s::%s [%s]\n", d.Severity(), place, d.Rule, data.Replace(printable(message)), d.Rule)
	}
}
