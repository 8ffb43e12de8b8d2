package cellrun

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/uintlab/uintlab/kernel/internal/snapshot"
)

// Unfinished names the value that an interrupted cell showed, if no new variable holds it.
const Unfinished = "unfinished"

var (
	assigned  = map[string]error{} // the variables that top-level statements have set, each with its call's error
	lastError error
)

// Noted passes on the results of a call whose error the cell takes.
func Noted[T any](value T, err error) (T, error) {
	lastError = err
	return value, err
}

// Assigned follows a top-level statement that has set a variable.
func Assigned(name string) { assigned[name], lastError = lastError, nil }

// whyNil explains each of the variables that is nil because its call failed.
func (p Program) whyNil(live snapshot.Variables) map[string]string {
	reasons := map[string]string{}
	for name, pointer := range live {
		if err, ok := assigned[name]; !isNil(reflect.ValueOf(pointer).Elem()) {
			continue
		} else if err != nil {
			reasons[name] = fmt.Sprintf("%s is nil, since its call failed: %v", name, err)
		} else if !ok && p.WhyNil[name] != "" {
			reasons[name] = p.WhyNil[name]
		}
	}
	return reasons
}

func isNil(v reflect.Value) bool {
	k := v.Kind()
	return (k == reflect.Pointer || k == reflect.Slice || k == reflect.Map || k == reflect.Interface) && v.IsNil()
}

// blame adds to a failure the nil variables that may have caused it.
func (p Program) blame(f *Failure, reasons map[string]string) *Failure {
	for _, name := range slices.Sorted(maps.Keys(reasons)) {
		if assigned[name] != nil || slices.Contains(p.Needed, name) {
			f.Message += "\n" + reasons[name]
		}
	}
	return f
}

// saveNew saves what an interrupted cell can keep without replacing anything.
func (p Program) saveNew() []snapshot.Group {
	variables := snapshot.Variables{}
	for _, name := range p.New {
		if _, ok := assigned[name]; ok {
			variables[name] = p.Define[name]
		}
	}
	if p.Unfinished != nil && len(shown) == 1 && shown[0] != nil && variables[p.Shows] == nil {
		reflect.ValueOf(p.Unfinished).Elem().Set(reflect.ValueOf(shown[0]))
		variables[Unfinished] = p.Unfinished
	}
	groups, _, _ := snapshot.Save(p.Dir, variables, p.Linked) // the user is told just what was kept
	return groups
}
