package viz

import (
	"fmt"
	"reflect"
	"time"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/uint"
)

// A meaning says what the values of a column are, where that changes how they may be rounded.
type meaning uint8

const (
	plainValues   meaning = iota
	witnessValues         // they keep every digit, or they might not replay
	lowerBounds
	shares        // brackets, shown as percentages
	provedRegions // intervals, which round inwards
)

// holding gives a meaning to some columns, and returns t.
func (t *Table) holding(m meaning, columns ...string) *Table {
	if t.meanings == nil {
		t.meanings = map[string]meaning{}
	}
	for _, name := range columns {
		t.meanings[name] = m
	}
	return t
}

func (m meaning) text(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case float64:
		switch m {
		case witnessValues:
			return decimal.Exact(v)
		case lowerBounds:
			return atLeast(v)
		}
		return number(v)
	case float32:
		return number(float64(v))
	case time.Duration:
		return duration(v)
	case uint.Bracket:
		if m == shares {
			return percent(v)
		}
	case uint.Interval:
		if m == provedRegions {
			return decimal.Inward(v.Min, v.Max)
		}
	}
	return fmt.Sprint(v)
}

func isNumeric(v any) bool {
	switch v.(type) {
	case uint.Bracket, uint.Interval, time.Duration:
		return true
	case fmt.Stringer, nil:
		return false
	}
	value := reflect.ValueOf(v)
	return value.CanInt() || value.CanUint() || value.CanFloat()
}
