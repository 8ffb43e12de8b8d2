package cellrun

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
)

// A Failure is why a cell did not reach its end.
type Failure struct {
	Name    string
	Message string
	Places  []Place // in the user's cells, innermost first
}

// A Place is a line of a cell, and a column where that is known.
type Place struct{ Cell, Line, Column int }

// FileFormat turns a cell's number into its name in line directives.
const FileFormat = "In[%d]"

// PlaceOf returns the place of a position, if that is in a cell.
func PlaceOf(file string, line, column int) (Place, bool) {
	place := Place{Line: line, Column: column}
	_, err := fmt.Sscanf(filepath.Base(file), FileFormat, &place.Cell)
	return place, err == nil
}

// Interrupted is the failure of a cell that the user stopped.
func Interrupted() *Failure {
	return &Failure{Name: "Interrupted", Message: "the cell was stopped; earlier values are unchanged"}
}

// Check fails the cell if the last of a statement's values is an error.
func Check(values ...any) {
	if err, ok := values[len(values)-1].(error); ok {
		panic(err)
	}
}

// Value gives the value of a call, or fails the cell with its error.
func Value[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// failureOf must be called while the panic's frames are still on the stack.
func failureOf(cause any) *Failure {
	failure := &Failure{Name: "Panic", Message: fmt.Sprint(cause)}
	if err, ok := cause.(error); ok && !errors.As(err, new(runtime.Error)) {
		failure.Name = "Error"
	}
	const mostPlaces = 6
	callers := make([]uintptr, 256)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for more := true; more && len(failure.Places) < mostPlaces; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if place, ok := PlaceOf(frame.File, frame.Line, 0); ok {
			failure.Places = append(failure.Places, place)
		}
	}
	return failure
}
