package onnx

import (
	"github.com/uintlab/uintlab/internal/infile"
	"github.com/uintlab/uintlab/internal/refuse"
)

// CountWeights returns how many floating-point numbers the model at path stores as initializers.
func CountWeights(path string) (total int, err error) {
	data, err := infile.Read(path, infile.Model)
	if err != nil {
		return 0, err
	}
	err = refuse.Catch(path, func() {
		for _, s := range parseModel(data).weights {
			size := 1
			for _, n := range s.shape {
				size *= n
			}
			if !elementOf(s.code).Integer {
				total += size
			}
		}
	})
	return total, err
}
