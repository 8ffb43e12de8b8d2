package snapshot

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var linked = Linked{"io.EOF": io.EOF, "math.Sqrt": math.Sqrt, "time.UTC": time.UTC}

// carry saves a value and loads it into a new variable.
func carry[T any](t testing.TB, value *T) *T {
	t.Helper()
	groups, refused, err := Save(t.TempDir(), Variables{"v": value}, linked)
	if err != nil || len(refused) > 0 {
		t.Fatal(err, refused)
	}
	back := new(T)
	if stale, err := Load(groups[0].File, Variables{"v": back}, linked); err != nil || len(stale) > 0 {
		t.Fatal(err, stale)
	}
	runtime.GC() // what was loaded must be known to the collector
	return back
}

type node struct {
	next  *node
	value int
}

func TestValuesComeBackEqual(t *testing.T) {
	for _, value := range []any{
		nil, true, "é", math.Inf(-1), complex(1, 2), struct{}{}, &struct{}{}, [2]string{"a", "b"},
		[]int(nil), []int{}, make([]struct{}, 3), map[string]int(nil), map[string]int{}, (*node)(nil),
		map[any][]any{node{value: 1}: {int8(2), "x"}, [1]string{"k"}: nil},
		big.NewRat(1, 3), regexp.MustCompile("a+b"), time.Unix(5, 0).UTC(), errors.Join(io.EOF, errors.New("b")),
	} {
		if back := *carry(t, &value); !reflect.DeepEqual(back, value) {
			t.Errorf("%#v came back as %#v", value, back)
		}
	}
	carry(t, &struct{}{}) // a variable of no size
}

func TestSharingSurvives(t *testing.T) {
	type shared struct {
		left, right, middle []int
		element             *int
		array               [3]*node
		inArray             []*node
		field               *int
		table, alias        map[*node]string
		self                *shared
	}
	all, ring := []int{0, 1, 2, 3, 4, 5}, &node{}
	ring.next = ring
	v := &shared{left: all[:2:4], right: all[3:], middle: all[1:2:2], element: &all[3], field: &ring.value, table: map[*node]string{ring: "ring"}}
	v.array[1], v.inArray, v.alias, v.self = ring, v.array[1:], v.table, v
	v = carry(t, v)

	v.left = append(v.left, 20, 30)
	v.middle[0], *v.field, v.inArray[1], v.alias[nil] = 10, 7, v.array[1], "none"
	got := fmt.Sprint(v.left, v.right, *v.element, cap(v.middle), v.array[2].next.value, v.table[v.array[1]], len(v.table), v.self == v)
	if want := "[0 10 20 30] [30 4 5] 30 1 7ring2 true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if all[3] != 3 {
		t.Error("the copy shares memory with the original")
	}
}

func TestLibraryValuesStillWork(t *testing.T) {
	type state struct {
		text strings.Builder
		pool sync.Pool
		last atomic.Pointer[node]
		err  error
		root func(float64) float64
	}
	v := &state{err: fmt.Errorf("reading: %w", io.EOF), root: math.Sqrt}
	v.text.WriteString("a")
	v.pool.Put(v)
	v.last.Store(&node{value: 4})
	v = carry(t, v)
	v.text.WriteString("b")
	if v.text.String() != "ab" || v.last.Load().value != 4 || !errors.Is(v.err, io.EOF) || v.root(9) != 3 || v.pool.Get() != nil {
		t.Errorf("came back as %+v", v)
	}
}

func TestATimeLosesItsMonotonicReading(t *testing.T) {
	now := time.Now()
	if back := *carry(t, &now); strings.Contains(back.String(), "m=") || back.UnixNano() != now.UnixNano() {
		t.Errorf("%v came back as %v", now, back)
	}
}

func TestALongListNeedsNoDeepStack(t *testing.T) {
	var list *node
	for i := range 100_000 {
		list = &node{list, i}
	}
	n := 0
	for at := *carry(t, &list); at != nil; at = at.next {
		n++
	}
	if n != 100_000 {
		t.Errorf("%d nodes came back", n)
	}
}

func TestRefusalsAndGroups(t *testing.T) {
	file, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	a, alone, count := []int{1, 2}, []int{3}, 0
	b, deep, closure := a[1:], map[string]any{"a": a, "alone": alone, "c": make(chan int)}, func() { count++ }
	var table sync.Map
	table.Store(1, 2)
	groups, refused, err := Save(t.TempDir(), Variables{"a": &a, "b": &b, "alone": &alone, "deep": &deep, "file": &file, "closure": &closure, "table": &table}, linked)
	want := map[string]string{"deep": "a channel", "file": "an open file", "closure": "a closure or a bound method", "table": "a sync.Map"}
	if err != nil || !reflect.DeepEqual(refused, want) {
		t.Errorf("refused %v, error %v", refused, err)
	}
	if len(groups) != 2 || fmt.Sprint(groups[0].Variables, groups[1].Variables) != "[alone] [a b]" {
		t.Errorf("groups %v", groups)
	}
}

func TestAChangedTypeSpoilsOnlyItsVariables(t *testing.T) {
	data := []float64{1}
	type holder struct{ data []float64 }
	old, root := holder{data}, struct {
		f    any
		data []float64
	}{math.Sqrt, data}
	groups, _, err := Save(t.TempDir(), Variables{"data": &data, "holder": &old, "root": &root}, linked)
	if err != nil || len(groups) != 1 {
		t.Fatal(groups, err)
	}
	{
		type holder struct{ renamed []float64 }
		var changed holder
		data = nil
		stale, err := Load(groups[0].File, Variables{"data": &data, "holder": &changed, "root": &root}, Linked{})
		if err != nil || fmt.Sprint(stale, data, changed.renamed, root.data) != "map[holder:snapshot.holder root:math.Sqrt] [1] [] []" {
			t.Error(stale, data, changed, root, err)
		}
	}
}

func BenchmarkCarry(b *testing.B) {
	rows := make([][]float64, 10_000)
	for i := range rows {
		rows[i] = make([]float64, 1000)
	}
	b.SetBytes(8 * 1000 * int64(len(rows)))
	for b.Loop() {
		carry(b, &rows)
	}
}

func TestRowsKeepTheirLengthsAndWhatTheyShare(t *testing.T) {
	all := []float64{0, 1, 2, 3, 4, 5, 6, 7, 8}
	type table struct {
		rows  [][]float64
		third *float64
	}
	v := table{append(slices.Collect(slices.Chunk(all, 2)), nil, nil, []float64{}, all[1:2:4], all[4:5:7], all[1:2:4]), &all[2]}
	back := carry(t, &v)
	if !reflect.DeepEqual(*back, v) || !slices.EqualFunc(back.rows, v.rows, func(a, b []float64) bool { return cap(a) == cap(b) }) {
		t.Fatalf("got %v", back.rows)
	}
	if *back.third = -1; back.rows[1][0] != -1 || back.rows[8][:2][1] != -1 || back.rows[10][:2][1] != -1 || all[2] != 2 {
		t.Errorf("a change of one element gives %v", back.rows)
	}
}
