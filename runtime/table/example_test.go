package table_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfexperimental"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func Example() {
	ctx := context.Background()

	type Trial struct {
		Start   float64   `hdmf:"start" doc:"When it began."`
		Correct bool      `hdmf:"correct" doc:"Whether the choice was right."`
		Licks   []float64 `hdmf:"licks" doc:"When the animal licked."`
	}
	trials := &hdmfcommon.DynamicTable{Description: "Choice trials."}
	if err := table.Append(ctx, trials, Trial{0, true, []float64{0.4, 0.6}}, Trial{2, false, nil}); err != nil {
		log.Fatal(err)
	}
	for trial, err := range table.Rows[Trial](ctx, trials) {
		fmt.Println(trial, err)
	}
	fmt.Println(table.Col[[]float64](trials, "licks").Cell(ctx, 0))
	// Output:
	// {0 true [0.4 0.6]} <nil>
	// {2 false []} <nil>
	// [0.4 0.6] <nil>
}

func ExampleRegion() {
	ctx := context.Background()

	type Site struct {
		Depth float64 `hdmf:"depth"`
	}
	type Unit struct {
		Sites []int `hdmf:"sites"`
	}
	sites, units := new(hdmfcommon.DynamicTable), new(hdmfcommon.DynamicTable)
	units.Items.Put("sites", sites.Region("Where the unit was seen."))
	fmt.Println(table.Append(ctx, sites, Site{20}, Site{40}))
	fmt.Println(table.Append(ctx, units, Unit{[]int{0, 1}}))
	fmt.Println(table.Append(ctx, units, Unit{[]int{2}}))
	// Output:
	// <nil>
	// <nil>
	// table DynamicTable, column "sites": row 1: there is no row 2 in the table DynamicTable
}

func ExampleAppend_enumerated() {
	ctx := context.Background()

	type Sample struct {
		Part string `hdmf:"part"`
	}
	labels := &hdmfcommon.VectorData{Description: "The parts."}
	parts := &hdmfexperimental.EnumData{Elements: labels}
	samples := new(hdmfcommon.DynamicTable)
	samples.Items.Put("part", parts)
	samples.Items.Put("part_elements", labels)
	fmt.Println(table.Append(ctx, samples, Sample{"train"}, Sample{"test"}, Sample{"train"}))
	fmt.Println(table.Col[string](samples, "part").Read(ctx))
	fmt.Println(hdmf.View[int](parts.Values).Read(ctx))
	// Output:
	// <nil>
	// [train test train] <nil>
	// [0 1 0] <nil>
}
