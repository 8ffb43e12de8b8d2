package onnx

import (
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/support/files"
)

// CountWeights returns how many floating-point numbers the model at path stores as initializers.
func CountWeights(path string) (total int, err error) {
	data, err := files.Read(path, files.Model)
	if err != nil {
		return 0, err
	}
	err = refuse.Catch(path, func() {
		for _, s := range parseModel(data).weights {
			if s.code != typeString && !elementOf(s.code).Integer {
				total += tensor.Count(s.shape)
			}
		}
	})
	return total, err
}
