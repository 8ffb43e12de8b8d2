package properties

import (
	"os"
	"testing"
)

func FuzzParse(f *testing.F) {
	stored, err := os.ReadFile("../../../uint/testdata/properties-1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(stored)
	f.Add([]byte(`{"uintlab": 1, "properties": [{"name": "a", "formula": null}, null]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		all, err := parse(text)
		if (err == nil) != (len(all) > 0) {
			t.Errorf("%d properties, and the error %v", len(all), err)
		}
		for _, p := range all {
			if p.Line < 1 || p.Name == "" {
				t.Errorf("%+v has no place", p)
			}
		}
	})
}
