package dtype_test

import (
	"fmt"
	"log"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"

	"github.com/hdmfgen/hdmfgen/runtime/dtype"
)

func ExampleParse() {
	t, err := dtype.Parse(">f4")
	if err != nil {
		log.Fatal(err)
	}
	zarr, _ := t.ZarrV3()
	fmt.Println(t.ItemSize(), t.GoType(), t.HDF5Name(), zarr)

	_, err = dtype.Parse("float64")
	fmt.Println(err)
	// Output:
	// 4 float32 H5T_IEEE_F32BE float32
	// "float64" is not a NumPy typestr: write `<f8`
}

func Example_structured() {
	t, err := dtypejson.FromDescr([]any{[]any{"x", "<f8"}, []any{"label", "|S4"}})
	fmt.Println(t, t.ItemSize(), err)
	// Output: {x float64, label |S4} 12 <nil>
}

func ExampleConvert() {
	from := dtype.Type{Kind: dtype.Int, Size: 2, BigEndian: true}
	to := dtype.Type{Kind: dtype.Uint, Size: 1}
	dst := make([]byte, 2)
	err := dtype.Convert(dst, to, []byte{0, 7, 0, 200}, from, false)
	fmt.Println(dst[0], dst[1], err)
	fmt.Println(dtype.Convert(dst, to, []byte{0, 7, 1, 44}, from, false))
	// Output:
	// 7 200 <nil>
	// conversion would change a value: element 1 is the big-endian int16 300, which uint8 cannot hold
}

func ExampleNewDatetime64() {
	noon := time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC)
	hours, err := dtype.NewDatetime64(noon, "h")
	fmt.Println(hours, err)
	_, err = dtype.NewDatetime64(noon, "D")
	fmt.Println(err)
	// Output:
	// 474780 <nil>
	// conversion would change a value: 2024-02-29T12:00:00Z is not a datetime64[D]
}
