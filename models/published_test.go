package models_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func loadPublished(t *testing.T, name string) *uint.Model {
	t.Helper()
	testenv.Published(t)
	t.Setenv("UINTLAB_CACHE", t.TempDir())
	m, err := models.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestPublishedModelsGiveTheReferenceOutputs(t *testing.T) {
	passes := testenv.ForwardPasses(t)
	if len(passes) == 0 {
		t.Fatal("there are no passes")
	}
	loaded := map[string]*uint.Model{}
	for _, pass := range passes {
		if pass.Model == "deeprm" {
			continue // it is not in the paper, nor in the catalogue
		}
		if loaded[pass.Model] == nil {
			loaded[pass.Model] = loadPublished(t, "uint/"+pass.Model)
		}
		y := exactly(loaded[pass.Model], pass.X)
		if len(y) != len(pass.Y) {
			t.Fatalf("%s at %s: got %v", pass.Model, pass.Input, y)
		}
		for j := range y {
			if !(math.Abs(y[j]-pass.Y[j]) <= 1e-9) {
				t.Errorf("%s at %s: output %d is %v, want %v", pass.Model, pass.Input, j, y[j], pass.Y[j])
			}
		}
	}
}

func TestPublishedModelsHaveTheReferenceFeatures(t *testing.T) {
	rows := testenv.Features(t)
	for _, name := range []string{"aurora0", "aurora1", "aurora2", "aurora3", "pensieve"} {
		m, i := loadPublished(t, "uint/"+name), 0
		for _, row := range rows {
			if !strings.HasPrefix(name, row["system"]) {
				continue
			}
			f := m.Features[i]
			is := func(column string, v float64) bool {
				want, err := strconv.ParseFloat(row[column], 64)
				return err == nil && v == want
			}
			if f.Name != row["name"] || f.Group != row["group"] || !is("lower", f.Min) || !is("upper", f.Max) || !is("sample0", m.Sample(0)[i]) {
				t.Errorf("%s: feature %d is %+v, want %v", name, i, f, row)
			}
			i++
		}
		if i != len(m.Features) || m.Origin != uint.Published || len(m.SHA256) != 64 {
			t.Errorf("%s: %d of %d features checked, origin %v, checksum %q", name, i, len(m.Features), m.Origin, m.SHA256)
		}
	}
}

func TestEveryNN4SysNetworkLoadsUnderItsName(t *testing.T) {
	loaded := 0
	for _, name := range models.Names() {
		if !strings.HasPrefix(name, "nn4sys/") {
			continue
		}
		if m := loadPublished(t, name); m.Name != name || m.Origin != uint.Published || m.Features[0].Name == "x0" {
			t.Errorf("%s: got %v", name, m)
		}
		loaded++
	}
	if loaded != 24 {
		t.Errorf("got %d networks, want 24", loaded)
	}
}

func TestAMisspeltModelGetsTheNearestNames(t *testing.T) {
	if _, err := models.Load("uint/pensive"); err == nil || !strings.Contains(err.Error(), "nearest names are uint/pensieve") {
		t.Errorf("got %v", err)
	}
}
