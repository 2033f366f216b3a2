package table_test

import (
	"strings"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

// handMade returns a table with the column "values", as another writer might
// make it. ends is its index, or nil.
func handMade(ids, values, ends hdmf.AnyArray) *plain {
	column := &hdmfcommon.VectorData{Data: hdmfcommon.Data{Values: values}, Description: "."}
	tbl := &plain{Colnames: []string{"values"}, ID: &hdmfcommon.ElementIdentifiers{Data: hdmfcommon.Data{Values: ids}}}
	tbl.Items.Put("values", column)
	if ends != nil {
		tbl.Items.Put("values_index", &hdmfcommon.VectorIndex{VectorData: hdmfcommon.VectorData{Data: hdmfcommon.Data{Values: ends}, Description: "."}, Target: column})
	}
	return tbl
}

type only[Cell any] struct {
	Values Cell `hdmf:"values"`
}

func failsWith(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func TestIDsCountOnFromTheLast(t *testing.T) {
	type row struct {
		hdmfcommon.DynamicTableRow
		only[int]
	}
	tbl := reread(t, memory.New(), handMade(hdmf.Of[int32](1, 2), hdmf.Of(0, 0), nil))
	check(t, table.Append(ctx, tbl, only[int]{}, only[int]{}))
	check(t, table.Append(ctx, tbl, row{}, row{DynamicTableRow: hdmfcommon.DynamicTableRow{ID: new(int64(20))}}, row{}))
	same(t, must(table.Col[int](tbl, "id").Read(ctx)), []int{1, 2, 3, 4, 5, 20, 21})
}

func TestValuesOfNoCellDoNotJoinTheNext(t *testing.T) {
	tbl := handMade(hdmf.Of[int32](0), hdmf.Of(1, 2), hdmf.Of[uint8](1))
	failsWith(t, table.Append(ctx, tbl, only[[]int]{[]int{3}}), "its index ends at 1, and there are 2 values")
}

func appendToEmpty[Cell any](t *testing.T, stored hdmf.AnyArray, cell Cell, want string) {
	t.Helper()
	tbl := reread(t, memory.New(), handMade(hdmf.Of[int32](), stored, nil))
	check(t, table.Append(ctx, tbl, only[Cell]{cell}))
	same(t, []any{all[only[Cell]](tbl)[0].Values, must(tbl.Items.Get(ctx, "values")).AsData().Values.DType().String()}, []any{cell, want})
}

func TestAnEmptyStoredColumnTakesTheTypeOfItsCells(t *testing.T) {
	appendToEmpty(t, hdmf.Of[int8](), 0.5, "float64")
	appendToEmpty(t, hdmf.Of[float64](), true, "bool")
	appendToEmpty(t, hdmf.Of[float64](), int64(1)<<62+1, "int64")
	appendToEmpty(t, hdmf.Of[float64](), [2]float64{1, 2}, "float64")
}

func TestAWidenedColumnKeepsItsCompression(t *testing.T) {
	at, tbl := memory.New(), handMade(hdmf.Of[int32](0), hdmf.Of[int8](1).With(hdmf.Zstd(3), hdmf.Shuffle(), hdmf.Checksum()), nil)
	check(t, table.Append(ctx, tbl, only[int]{1000}))
	check(t, hdmf.Write(ctx, at, rootOf(tbl)))
	f := must(at.Open(ctx))
	defer f.Close()
	s := must(f.Node(ctx, "/things/a/values")).Storage
	same(t, []any{s.Compression, s.Level, s.Shuffle, s.Checksum}, []any{"zstd", 3, true, true})
}

func TestARowNeedsEveryCategory(t *testing.T) {
	type row struct {
		Cells kit.CellsRow `hdmf:"cells"`
	}
	aligned := new(hdmfcommon.AlignedDynamicTable)
	check(t, table.Append(ctx, aligned, row{}))
	failsWith(t, table.Append(ctx, aligned, hdmfcommon.DynamicTableRow{}), `category "cells": the row type`)
}

func TestACompoundReadAsAnyCanBeAppended(t *testing.T) {
	tbl := reread(t, memory.New(), handMade(hdmf.Of[int32](0), hdmf.Of(point{1, "a"}), hdmf.Of[uint8](1)))
	check(t, table.Append(ctx, tbl, all[only[any]](tbl)...))
	failsWith(t, table.Append(ctx, tbl, only[any]{[]any{map[string]any{"x": 1, "y": 2}}}), `field "label"`)
	same(t, must(table.Col[[]point](tbl, "values").Read(ctx)), [][]point{{{1, "a"}}, {{1, "a"}}})
}
