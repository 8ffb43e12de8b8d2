package strictjson

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

type (
	colour uint8
	Inner  struct{ LeastAt *float64 }
	sample struct {
		Inner
		Colour  colour
		SHA256  string
		Corner  [2]float64
		Numbers []float64
		Empty   []int
		Counts  map[string]uint16
		Took    time.Duration
		Done    bool
		Renamed int      `json:"old,omitzero"`
		Mixed   []any    `json:",omitzero"`
		Parts   []sample `json:",omitzero"`
	}
)

var colours = Words{reflect.TypeFor[colour](): {"red", "green"}}

const stored = `{
  "least_at": "-Infinity",
  "colour": "green",
  "sha256": "<\"é\n&",
  "corner": [-0, 5e-324],
  "numbers": ["Infinity", 0.1, 1.7976931348623157e+308],
  "empty": [],
  "counts": {
    "a": 1,
    "b": 65535
  },
  "took": 86400.000000001,
  "done": true,
  "old": -9007199254740993,
  "mixed": [
    1,
    "write"
  ]
}`

func TestAValueComesBackWhole(t *testing.T) {
	want := sample{
		Inner{new(math.Inf(-1))}, 1, "<\"é\n&", [2]float64{math.Copysign(0, -1), 5e-324}, []float64{math.Inf(1), 0.1, math.MaxFloat64},
		[]int{}, map[string]uint16{"b": 65535, "a": 1}, 24*time.Hour + 1, true, -1<<53 - 1, []any{1.0, "write"}, nil,
	}
	if text, err := Marshal(want, colours); err != nil || string(text) != stored {
		t.Errorf("%v, and the text\n%s", err, text)
	}
	var got sample
	if err := Unmarshal([]byte(stored), &got, colours); err != nil || !reflect.DeepEqual(got, want) || !math.Signbit(got.Corner[0]) {
		t.Errorf("%v, and the value %+v", err, got)
	}
	var whole []int
	if err := Unmarshal([]byte("[3.0]"), &whole, nil); err != nil || whole[0] != 3 || Unmarshal([]byte("[3.5]"), &whole, nil) == nil {
		t.Errorf("%v, and the whole numbers %v", err, whole)
	}
	var nan float64
	if text, _ := Marshal(math.NaN(), nil); Unmarshal(text, &nan, nil) != nil || !math.IsNaN(nan) {
		t.Errorf("NaN is stored as %s, and comes back as %v", text, nan)
	}
}

func TestAMistakeHasItsPlace(t *testing.T) {
	for change, want := range map[[2]string]string{
		{`"colour"`, `"color"`}:      `line 3: there is no key "color"; the nearest names are colour`,
		{`"colour"`, `"Colour"`}:     `line 3: there is no key "Colour"`,
		{`"green"`, `"blue"`}:        `line 3, colour: expected one of red, green, and found "blue"`,
		{`"green"`, `1`}:             `expected one of red, green, and found 1`,
		{`"done": true,`, ``}:        `the key "done" is missing`,
		{`"done": true`, `"done":1`}: `line 13, done: expected true or false, and found 1`,
		{`"b"`, `"a"`}:               `line 10, counts: the key "a" is given twice`,
		{`65535`, `65536`}:           `line 10, counts.b: expected a whole number, and found 65536`,
		{`0.1`, `null`}:              `line 6, numbers[1]: expected a number, and found null`,
		{`0.1`, `"0.1"`}:             `expected a number, and found "0.1"`,
		{`0.1`, `1e999`}:             `expected a number, and found 1e999`,
		{`-0, `, ``}:                 `line 5, corner: expected a list of 2, and found one of 1`,
		{`[],`, `{},`}:               `line 7, empty: expected a list, and found an object`,
		{`"write"`, `[]`}:            `line 17, mixed[1]: expected a number or a string, and found a list`,
		{`65535`, `65535,`}:          `line 11: this is not JSON`,
		{"]\n}", "]"}:                `line 18: the JSON is cut short`,
	} {
		err := Unmarshal([]byte(strings.Replace(stored, change[0], change[1], 1)), new(sample), colours)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s for %s: got the error %v, want %s", change[1], change[0], err, want)
		}
	}
}

func TestWhatWouldBeLostIsRefused(t *testing.T) {
	type loop struct{ Next *loop }
	ring := &loop{}
	ring.Next = ring
	for want, v := range map[string]any{
		"not exported": struct{ hidden int }{1}, "a func() cannot": []func(){nil}, "2 is no colour": colour(2), "nested over": ring,
		"two fields": struct {
			Inner
			LeastAt int
		}{},
	} {
		if _, err := Marshal(v, colours); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add(stored)
	f.Add(`{"parts": [` + stored + `, null]}`)
	f.Add("")
	f.Fuzz(func(t *testing.T, text string) {
		var first, second sample
		if Unmarshal([]byte(text), &first, colours) != nil {
			return
		}
		again, err := Marshal(first, colours)
		if err == nil {
			err = Unmarshal(again, &second, colours)
		}
		if err != nil || !json.Valid(again) || fmt.Sprint(first.Numbers, first.Counts, first.SHA256) != fmt.Sprint(second.Numbers, second.Counts, second.SHA256) {
			t.Errorf("%v, and %+v became %+v", err, first, second)
		}
	})
}
