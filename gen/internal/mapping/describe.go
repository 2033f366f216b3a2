package mapping

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/spec"
)

// DescribeDType puts a dtype into words, as in "float32 stored as >f4".
func DescribeDType(d spec.DType) string {
	switch {
	case d.IsZero():
		return "any"
	case d.Name == "reference" && d.Region:
		return "reference to a region of " + typeName(d.Target)
	case d.Name == "reference":
		return "reference to " + typeName(d.Target)
	case d.Name == "compound":
		fields := make([]string, len(d.Fields))
		for i, f := range d.Fields {
			fields[i] = f.Name + " " + DescribeDType(f.DType)
		}
		return "{" + strings.Join(fields, ", ") + "}"
	case d.Name != "" && d.Numpy != "":
		return d.Name + " stored as " + d.Numpy
	}
	return d.Name + d.Numpy
}

func typeName(t *spec.Type) string {
	if t == nil {
		return "any object"
	}
	return t.Name
}

// DescribeShapes puts shapes into words, as in "(num_times) or (num_times, xyz=3)".
func DescribeShapes(shapes []spec.Shape) string {
	if shapes == nil {
		return "any"
	}
	texts := make([]string, len(shapes))
	for i, shape := range shapes {
		texts[i] = describeShape(shape)
	}
	return strings.Join(texts, " or ")
}

func describeShape(shape spec.Shape) string {
	if len(shape.Lengths) == 0 {
		return "scalar"
	}
	dims := make([]string, len(shape.Lengths))
	for i, n := range shape.Lengths {
		name := dimName(shape, i)
		switch {
		case name != "" && n == spec.Any:
			dims[i] = name
		case name != "":
			dims[i] = name + "=" + strconv.Itoa(n)
		case n == spec.Any:
			dims[i] = "*"
		default:
			dims[i] = strconv.Itoa(n)
		}
	}
	return "(" + strings.Join(dims, ", ") + ")"
}

// dimName returns the name of a dimension, quoted if it could pass for a length
// or for several names.
func dimName(shape spec.Shape, i int) string {
	if shape.Dims == nil || shape.Dims[i] == "" || shape.Dims[i] == strconv.Itoa(shape.Lengths[i]) {
		return ""
	}
	if name := shape.Dims[i]; strings.ContainsAny(name, ",=*()") || strings.Trim(name, "0123456789") == "" {
		return strconv.Quote(name)
	}
	return shape.Dims[i]
}

// DescribeQuantity puts a quantity into words, as in "one or more".
func DescribeQuantity(q spec.Quantity) string {
	switch text := q.String(); text {
	case "1":
		return "required"
	case "?":
		return "optional"
	case "*":
		return "any number"
	case "+":
		return "one or more"
	default:
		return "exactly " + text
	}
}

// DescribeValue spells a fixed or default value.
func DescribeValue(v any) string {
	switch v := v.(type) {
	case nil:
		return "none"
	case string:
		return strconv.Quote(v)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = DescribeValue(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return fmt.Sprint(v)
}
