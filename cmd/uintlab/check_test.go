package main

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

// report is JUnit XML as a CI server reads it.
type report struct {
	Suite struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Cases    []struct {
			Name   string `xml:"name,attr"`
			Faults []struct {
				XMLName xml.Name
				Type    string `xml:"type,attr"`
				Text    string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"testcase"`
	} `xml:"testsuite"`
}

func reportOf(t *testing.T, line string, status int, parts ...string) (r report) {
	t.Helper()
	wantCommand(t, line+" --junit reports/check.xml", status, parts...)
	uint.Must(0, xml.Unmarshal(uint.Must(os.ReadFile("reports/check.xml")), &r))
	return r
}

func TestCheckRunsAFileOfProperties(t *testing.T) {
	const (
		holds    = `{"name": "<bounded> & \"\u0001\" ]]>", "formula": {"then": "y0 <= 2"}}`
		violated = `{"name": "small", "note": "See the incident.", "formula": {"when": "x0 >= 0.75", "then": "y0 < 0.25"}}`
		vacuous  = `{"name": "nowhere", "formula": {"when": "x0 > 0.75 && x0 < 0.5", "then": "y0 < 0"}}`
	)
	list := func(entries ...string) string {
		return `{"uintlab": 1, "properties": [` + strings.Join(entries, ",\n") + "]}"
	}
	inRampFolder(t, map[string]string{
		"ramp.json": `{"uintlab": 2, "features": [{"min": 0, "max": 1}]}`, "ramp.properties.json": list(holds, violated, vacuous),
		"good.json": list(holds), "open.json": list(vacuous, holds), "twice.json": list(holds, holds),
	})
	s := reportOf(t, "check ramp.onnx", 3, "violated: the properties in ramp.properties.json, with 1 of 3 proved", "vacuous   nowhere", "counterexample").Suite
	if s.Tests != 3 || s.Failures != 2 || s.Errors != 0 || s.Cases[0].Name != "<bounded> & \"\ufffd\" ]]>" || s.Cases[0].Faults[0].XMLName.Local != "system-out" {
		t.Fatalf("%+v", s)
	}
	for i, verdict := range []string{"violated", "vacuous"} {
		if f := s.Cases[1+i].Faults[0]; f.XMLName.Local != "failure" || f.Type != verdict || i == 0 && !strings.Contains(f.Text, "See the incident.") {
			t.Errorf("%+v", f)
		}
	}
	for line, want := range map[string]struct{ status, tests, failures, errors int }{
		"--properties good.json":                {0, 1, 0, 0},
		"--properties open.json":                {4, 2, 1, 0},
		"--properties good.json --timeout 1e-9": {4, 1, 1, 0},
		"--properties twice.json":               {1, 1, 0, 1},
		"--properties absent.json":              {1, 1, 0, 1},
		"--then y0<0.5":                         {3, 1, 1, 0},
	} {
		if s := reportOf(t, "check ramp.onnx "+line, want.status).Suite; s.Tests != want.tests || len(s.Cases) != s.Tests || s.Failures != want.failures || s.Errors != want.errors {
			t.Errorf("%s: %+v", line, s)
		}
	}
	var answer struct {
		Verdict    string
		Properties []struct {
			Name, Verdict string
			Input         []float64
		}
	}
	_, stdout, _ := streams(t, "check ramp.onnx --json")
	if uint.Must(0, json.Unmarshal([]byte(stdout), &answer)); answer.Verdict != "violated" || answer.Properties[1].Name != "small" || answer.Properties[1].Input[0] < 0.75 {
		t.Error(stdout)
	}
	wantCommand(t, "check ramp.onnx --properties good.json --junit reports", 1, "holds", "reports cannot be written")
	wantRefusals(t, 1, map[string]string{"check ramp.onnx --properties twice.json": "twice.json: line 2"})
	wantRefusals(t, 2, map[string]string{
		"check ramp.onnx --properties good.json --then y0<1": "either --properties or a formula",
		"check ramp.onnx --when x0<1":                        "--then is missing",
		"check ramp.onnx --properties=":                      "--properties is empty",
		"check other.onnx":                                   "there is no file other.properties.json",
	})
}
