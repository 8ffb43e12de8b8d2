package uint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

// The model is skl2onnx's export of a logistic regression, behind a scaler and a OneHotEncoder of op and disk.
const requests = `op,disk,size_bytes,queue_depth,prev_lat_us,load
flush,ssd,19134,6,49.6,0.954
write,None,992140,32,813.8,0
read,hdd,4307,0,24.5,0.997
`

// withFiles loads that model beside a description, unless that is empty, and then reads data.
func withFiles(t *testing.T, description, data string) (*uint.Model, error) {
	t.Chdir(func() string {
		folder := t.TempDir()
		for name, text := range map[string]string{"m.onnx": categoriesFile, "m.json": description, "data.csv": data} {
			if text != "" {
				must(0, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))(t)
			}
		}
		return folder
	}())
	m, err := uint.Load("m.onnx")
	if err != nil || data == "" {
		return m, err
	}
	return m.WithData("data.csv")
}

var categoriesFile = string(uint.Must(os.ReadFile("testdata/categories.onnx")))

func TestCategoriesAreGivenAndPrintedByName(t *testing.T) {
	m := must(withFiles(t, "", requests))(t)
	x := must(m.Input(19134, "flush", 6, 49.6, 0.954, "ssd"))(t)
	if !slices.Equal(x, m.Sample(0)) || len(m.Samples) != 3 {
		t.Errorf("the input is %v, and the samples are %v", x, m.Samples)
	}
	radius := must(uint.Radius(m, x, uint.Features("op", "disk")))(t)
	for want, got := range map[string]any{
		"≈1\nattack, which gives slow:\n  disk  ssd → None\nmodel": radius,
		"map[disk:None op:flush]":                                  radius.Summary().Answer.Categories,
		"{flush, read, write}":                                     m.Summary().Table.Rows,
		"disk         ssd":                                         must(uint.Anchor(m, x))(t),
		"is in {":                                                  must(uint.AnchorRanges(m, x))(t),
		"for disk in {None, hdd, ssd} and":                         must(uint.Boundary(m, x, "disk", "load"))(t),
		"holds":                                                    must(uint.Verify(m, uint.Perturbation(x, 0.99, "disk")))(t).Verdict,
		"violated":                                                 must(uint.Verify(m, uint.Perturbation(x, 1, "disk")))(t).Verdict,
		"vacuous":                                                  must(uint.Verify(m, uint.Formula(`op != "read" && op != write && "flush" != op`, "y0 < 0")))(t).Verdict,
	} {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("want %q in\n%v", want, got)
		}
	}
	must(0, m.SaveDescription("m.json"))(t)
	if saved := string(must(os.ReadFile("m.json"))(t)); !strings.Contains(saved, `"None"`) || fmt.Sprint(must(uint.Load("m.onnx"))(t).Description()) != fmt.Sprint(m.Description()) {
		t.Errorf("it does not come back from\n%s", saved)
	}
}

func TestADescriptionNarrowsAndNamesCategories(t *testing.T) {
	const description = `{"uintlab": 2, "features": [{}, {}, {"categories": ["idle", "busy"]}, {}, {}, {"values": ["ssd"]}]}`
	m := must(withFiles(t, description, strings.NewReplacer(",6,", ",busy,", ",32,", ",0,").Replace(requests)))(t)
	if got := m.Sample(0)[2] + m.Sample(1)[2]; got != 1 {
		t.Errorf("the samples are %v", m.Samples)
	}
	for claim, want := range map[string]uint.Verdict{`disk == "ssd"`: uint.Holds, `queue_depth == "idle" || queue_depth > 0.5`: uint.Holds, `op == "read"`: uint.Violated} {
		if r := must(uint.Verify(m, uint.Formula("true", claim)))(t); r.Verdict != want {
			t.Error(r)
		}
	}
	// Without limits a string still has only the categories that the runtime takes.
	r := must(uint.Verify(m, uint.Formula(`disk != "ssd" && disk != "hdd"`, `disk == "None"`), uint.Unlimited()))(t)
	if r.Verdict != uint.Holds {
		t.Error(r)
	}
}

func TestMistakesWithCategoriesAreNamed(t *testing.T) {
	m := must(withFiles(t, "", requests))(t)
	failure := func(_ any, err error) error { return err }
	ask := func(p uint.Property) error { return failure(uint.Verify(m, p)) }
	for want, err := range map[string]error{
		`"wrte" is none of the categories; the nearest names are write`: ask(uint.Formula(`op == "wrte"`, "true")),
		"compared with the name of a category":                          ask(uint.Formula("op == 1", "true")),
		"categories have no order:":                                     ask(uint.Formula(`op < "read"`, "true")),
		"op has categories, which have no order":                        ask(uint.Monotone{Raise: "op"}),
		"takes only flush, read, write":                                 failure(m.Eval([]float64{1, 7, 1, 1, 1, 1})),
		"op: it is a string, so give the name":                          failure(m.Input(1, 1, 1, 1, 1, "ssd")),
		`load: "high" is no number`:                                     failure(m.Input(1, "read", 1, 1, "high", "ssd")),
		`line 4, column "op": "erase" is none`:                          failure(withFiles(t, "", strings.Replace(requests, "read", "erase", 1))),
		`value 1 of sample 0: "erase" is none`:                          failure(withFiles(t, `{"uintlab": 2, "samples": [[1, "erase", 1, 1, 1, "ssd"]]}`, "")),
		"its categories are those of the network's file":                failure(withFiles(t, `{"uintlab": 2, "features": [{}, {"categories": ["a"]}, {}, {}, {}, {}]}`, "")),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
