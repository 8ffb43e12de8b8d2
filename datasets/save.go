package datasets

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/uint"
)

// paperLimit is the paper's time limit for a case, in seconds.
const paperLimit = "180"

// Save writes the benchmark as it was generated, in the competition's form: onnx/,
// vnnlib/ and instances.csv in dir. It refuses a folder that already has such a
// list. The list is written last, so a Save that failed can be repeated.
func (g *Generated) Save(dir string) error {
	if g == nil || len(g.queries) == 0 {
		return errors.New("the benchmark is empty: make one with datasets.Generate")
	}
	if err := refuseList(dir); err != nil {
		return err
	}
	network := "onnx/" + g.stem + ".onnx"
	if err := g.saveNetwork(filepath.Join(dir, network)); err != nil {
		return err
	}
	var rows [][]string
	for i, q := range g.queries {
		spec := fmt.Sprintf("vnnlib/%s_%d.vnnlib", g.Template, i)
		if err := files.Write(filepath.Join(dir, spec), func(w io.Writer) error { return vnnlib.Write(w, q) }); err != nil {
			return err
		}
		rows = append(rows, []string{network, spec, paperLimit})
	}
	return saveList(dir, rows)
}

func (g *Generated) saveNetwork(path string) error {
	if g.file != "" {
		return copyFile(g.file, path)
	}
	data, err := onnx.Encode(uint.GraphOf(g.Model), onnx.Meta{Producer: "uintlab", Doc: fmt.Sprintf("%s (%s)", g.Model.Name, g.Model.Origin)})
	if err != nil {
		return err
	}
	return files.WriteBytes(path, data)
}

func saveList(dir string, rows [][]string) error {
	return files.Write(filepath.Join(dir, "instances.csv"), func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}

func copyFile(source, dest string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return files.Write(dest, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}

func refuseList(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "instances.csv")); err == nil {
		return fmt.Errorf("%s already holds a benchmark: choose another folder, or remove its instances.csv", dir)
	}
	return nil
}
