package main

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"
)

func TestAnAnswerStillHasTheFieldsOfFormat1(t *testing.T) {
	var stored map[string]any
	text, err := os.ReadFile("testdata/verify-1.json")
	if err == nil {
		err = json.Unmarshal(text, &stored)
	}
	if err != nil {
		t.Fatal(err)
	}
	specs := rampSpecs()
	specs["sat.vnnlib"] += "(assert (>= X_0 1))"
	inRampFolder(t, specs)
	report := jsonOf[map[string]any](t, "verify ramp.onnx sat.vnnlib --json")
	for field, want := range stored {
		varies := field == "sha256" || field == "seconds"
		if got := report[field]; reflect.TypeOf(got) != reflect.TypeOf(want) || !varies && !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %v, and was %v", field, got, want)
		}
	}
}
