package tabletext_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
	"github.com/hdmfgen/hdmfgen/runtime/table/tabletext"
)

func Example() {
	ctx := context.Background()

	trials := &hdmfcommon.DynamicTable{Description: "Choice trials."}
	err := errors.Join(
		table.Append(ctx, trials, map[string]any{"side": "left", "licks": []float64{0.4, 0.6}, "rt": 0.25}),
		table.Append(ctx, trials, map[string]any{"side": "none", "rt": nil}),
		table.AddColumn(ctx, trials, "correct", "Whether the choice was right.", []bool{true, false}),
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Columns(ctx, trials))
	err = errors.Join(tabletext.WriteCSV(ctx, os.Stdout, trials), tabletext.WriteJSONLines(ctx, os.Stdout, trials, "side", "rt"))
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// [id int64 licks []float64 rt float64 side text correct bool] <nil>
	// id,licks,rt,side,correct
	// 0,"[0.4,0.6]",0.25,left,true
	// 1,[],NaN,none,false
	// {"side":"left","rt":0.25}
	// {"side":"none","rt":"NaN"}
}

func TestReferencesNeedAPath(t *testing.T) {
	ctx, root := t.Context(), &hdmfcommon.DynamicTable{Description: "."}
	if err := table.Append(ctx, root, map[string]any{"to": root, "note": ""}); err != nil {
		t.Fatal(err)
	}
	if err := tabletext.WriteCSV(ctx, io.Discard, root); err == nil || !strings.Contains(err.Error(), `column "to": it refers to a`) {
		t.Errorf("got %v", err)
	}
	var out strings.Builder
	err := tabletext.WriteCSV(ctx, &out, root, "note")
	f, failure := hdmf.Create(ctx, memory.New(), root)
	if failure != nil {
		t.Fatal(failure)
	}
	// One row is stored, and the other is not.
	err = errors.Join(err, table.Append(ctx, root, map[string]any{"to": root.ID, "note": "=1"}), tabletext.WriteCSV(ctx, &out, root), f.Close())
	if want := "note\n\"\"\nid,note,to\n0,,/\n1,'=1,/id\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestFailuresAreReported(t *testing.T) {
	ctx, root := t.Context(), new(hdmfcommon.DynamicTable)
	if err := table.Append(ctx, root, map[string]any{"x": 1}); err != nil {
		t.Fatal(err)
	}
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	r, closed := io.Pipe()
	r.Close()
	for want, err := range map[string]error{
		"the table is nil":      tabletext.WriteCSV(ctx, io.Discard, nil),
		`"y": the table has no`: tabletext.WriteCSV(ctx, io.Discard, root, "y"),
		"closed pipe":           tabletext.WriteJSONLines(ctx, closed, root),
		"canceled":              tabletext.WriteCSV(cancelled, io.Discard, root),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
