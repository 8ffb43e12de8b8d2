// Package refuse lets a file reader give up from deep inside a file, so that its
// steps need not each pass an error up. A refusal unwinds to Catch, and so never
// leaves the reader's package as anything but an error.
package refuse

import (
	"errors"
	"fmt"
	"runtime"
)

// ErrUnforeseen marks a fault that no check of the reader's had ruled out.
var ErrUnforeseen = errors.New("malformed in a way that the reader did not foresee")

type refusal struct{ error }

// Now gives up with the given cause.
func Now(format string, args ...any) {
	panic(refusal{fmt.Errorf(format, args...)})
}

// Unless gives up with the given cause if ok is false.
func Unless(ok bool, format string, args ...any) {
	if !ok {
		Now(format, args...)
	}
}

// Catch runs read, and returns its refusal, if any, after the place's name.
func Catch(place string, read func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			err = fmt.Errorf("%s: %w", place, cause.error)
		case runtime.Error:
			err = fmt.Errorf("%s: %w (%w)", place, ErrUnforeseen, cause)
		default:
			panic(cause)
		}
	}()
	read()
	return nil
}

// Within runs read, and puts the place's name before its refusal.
func Within(place string, read func()) {
	if err := Catch(place, read); err != nil {
		panic(refusal{err})
	}
}
