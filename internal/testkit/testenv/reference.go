package testenv

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// root is the top of the checkout. It is found at the start, before a test can change its folder.
var root = func() string {
	dir, _ := os.Getwd() // on failure, the test that opens a table reports it
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Reference returns a path in testdata/reference, which has the tables of expected answers.
func Reference(path ...string) string {
	return filepath.Join(root, "testdata", "reference", filepath.Join(path...))
}

// Rows reads a CSV file with a header, and returns each row by column name.
func Rows(t testing.TB, path string) []map[string]string {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil || len(records) < 2 {
		t.Fatalf("%s: %d lines read, error %v", path, len(records), err)
	}
	rows := make([]map[string]string, len(records)-1)
	for i, record := range records[1:] {
		rows[i] = make(map[string]string, len(record))
		for column, name := range records[0] {
			rows[i][name] = record[column]
		}
	}
	return rows
}

// Features returns the rows of uint/features.csv, with the columns lower,
// upper and sample0 added from the authors' data.
func Features(t testing.TB) []map[string]string {
	t.Helper()
	inputs := map[string]map[string][]float64{"aurora": authorsInputs(t, "aurora0"), "pensieve": authorsInputs(t, "pensieve")}
	rows := Rows(t, Reference("uint/features.csv"))
	for _, row := range rows {
		i, err := strconv.Atoi(row["index"])
		if err != nil {
			t.Fatal(err)
		}
		for column, input := range map[string]string{"lower": "lower_bounds", "upper": "upper_bounds", "sample0": "sample0"} {
			row[column] = fmt.Sprint(inputs[row["system"]][input][i])
		}
	}
	return rows
}

// A ForwardPass is the expected output of a model of the UINT paper at one input.
type ForwardPass struct {
	Model, Input string
	X, Y         []float64
	Softmax      []float64 `json:"graph_softmax"` // only for Pensieve
}

// ForwardPasses reads uint/forward.json, and adds the inputs that are the authors' data.
func ForwardPasses(t testing.TB) (passes []ForwardPass) {
	t.Helper()
	readJSON(t, Reference("uint/forward.json"), &passes)
	for i, pass := range passes {
		if pass.X == nil {
			passes[i].X = authorsInputs(t, pass.Model)[pass.Input]
		}
	}
	return passes
}

// authorsInputs returns lower_bounds, upper_bounds, sample0, sample1 and so on from a model's published data.
func authorsInputs(t testing.TB, model string) map[string][]float64 {
	t.Helper()
	var dataset struct {
		Data   []struct{ X []float64 }
		Bounds [][2]float64
	}
	readJSON(t, Published(t, "sngroup-xmu/UINT/model_file", strings.TrimRight(model, "0123"), model+"_dataset.json"), &dataset)
	inputs := map[string][]float64{}
	for _, bounds := range dataset.Bounds {
		inputs["lower_bounds"] = append(inputs["lower_bounds"], bounds[0])
		inputs["upper_bounds"] = append(inputs["upper_bounds"], bounds[1])
	}
	for i, sample := range dataset.Data {
		inputs["sample"+strconv.Itoa(i)] = sample.X
	}
	return inputs
}

func readJSON(t testing.TB, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}
