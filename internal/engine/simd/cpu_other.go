//go:build !(amd64 || arm64) || purego

package simd

// There is no assembly for this build, so none of the functions below is reached.
var vectorised = false

func panel(int, *float64, int, int, *float64, int, int, *float64, int, *int32, int) {}
func axpy(*float64, float64, *float64, int)                                         {}
func dot(*float64, *float64, int) float64                                           { return 0 }
func relax(*float64, int, *float64, int, *float64, int)                             {}
