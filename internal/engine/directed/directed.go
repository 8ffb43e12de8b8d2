// Package directed turns a result that was rounded to the nearest float64 into a bound on the exact one.
// Package replay does not use it, because it shares no arithmetic with the engines.
package directed

import "math"

// Up returns the next float64 above v.
func Up(v float64) float64 { return math.Nextafter(v, math.Inf(1)) }

// Down returns the next float64 below v.
func Down(v float64) float64 { return math.Nextafter(v, math.Inf(-1)) }
