package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
)

// drawChart returns an SVG with a bar for each ratio, on a logarithmic axis.
func drawChart(results []result) []byte {
	const left, top, row, decade = 290, 56, 26, 125
	x := func(ratio float64) float64 { return left + decade*math.Log10(max(ratio, 0.5)) }
	bottom := top + row*len(results)
	svg := new(bytes.Buffer)
	fmt.Fprintf(svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 %d" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="12" y="22" font-size="15" font-weight="bold">How many times faster than the Python peer</text>
<text x="12" y="40" fill="#666">The scale is logarithmic.</text>
`, bottom+30)
	for _, ratio := range []float64{1, 10, 100, 1000} {
		fmt.Fprintf(svg, `<path d="M%.0f %dV%d" stroke="#ccc"/><text x="%.0f" y="%d" text-anchor="middle" fill="#666">%g×</text>`+"\n",
			x(ratio), top, bottom, x(ratio), bottom+18, ratio)
	}
	for i, r := range results {
		y, end := top+row*i, x(r.ratio())
		fmt.Fprintf(svg, `<text x="%d" y="%d" text-anchor="end">%s <tspan fill="#666">(%s)</tspan></text>`, left-14, y+17, html.EscapeString(r.title), r.peer)
		fmt.Fprintf(svg, `<rect x="%.1f" y="%d" width="%.1f" height="16" fill="#2a7ab0"/>`, min(end, left), y+5, math.Abs(end-left))
		fmt.Fprintf(svg, `<text x="%.1f" y="%d">%s</text>`+"\n", max(end, left)+7, y+17, times(r.ratio()))
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}
