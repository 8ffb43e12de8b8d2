package slice

import (
	"slices"
	"strconv"
	"testing"
)

func TestSpanMapAndPickKeepTheirOrder(t *testing.T) {
	if got := Map(Pick(Span(5, 3), []int32{2, 0, 2}), strconv.Itoa); !slices.Equal(got, []string{"7", "5", "7"}) {
		t.Errorf("got %q", got)
	}
	if got := Count(Span(5, 3), func(v int) bool { return v > 5 }); got != 2 {
		t.Errorf("counted %d", got)
	}
	if got := Map(Span(5, -1), strconv.Itoa); got == nil || len(got) > 0 {
		t.Errorf("no elements gave %#v", got)
	}
}
