// Package slice has the few functions on slices that the standard library lacks.
package slice

// Span returns count consecutive integers, starting at first.
func Span[T ~int | ~int32](first T, count int) []T {
	run := make([]T, max(count, 0))
	for i := range run {
		run[i] = first + T(i)
	}
	return run
}

// Map returns f of each element, in order.
func Map[T, U any](from []T, f func(T) U) []U {
	mapped := make([]U, len(from))
	for i, v := range from {
		mapped[i] = f(v)
	}
	return mapped
}

// Pick returns the elements at the given positions.
func Pick[T any, I ~int | ~int32](from []T, positions []I) []T {
	picked := make([]T, len(positions))
	for i, at := range positions {
		picked[i] = from[at]
	}
	return picked
}

// Count returns how many elements meet f.
func Count[T any](from []T, f func(T) bool) (n int) {
	for _, v := range from {
		if f(v) {
			n++
		}
	}
	return n
}
