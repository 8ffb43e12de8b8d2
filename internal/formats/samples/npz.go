package samples

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// readNPZ reads an archive of arrays. Unless the roles name the inputs, they are the one matrix, or else the arrays are columns.
func readNPZ(path string, want Columns, roles Roles) (*Frame, error) {
	archive, err := zip.OpenReader(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failure.Err
	} else if err != nil {
		return nil, fmt.Errorf("this is no .npz file, or it is cut short (%w)", err)
	}
	defer func() { _ = archive.Close() }()
	all, err := arraysOf(archive)
	if err != nil {
		return nil, err
	}
	isAbsent := func(input Column) bool {
		return !slices.ContainsFunc(all, func(a *array) bool { return a.name == input.Name })
	}
	if len(want) > 0 && !slices.ContainsFunc(want, isAbsent) {
		roles.Inputs = slice.Map(want, func(input Column) string { return input.Name })
	}
	inputs, beside, err := chooseArrays(all, roles)
	if err != nil {
		return nil, err
	}
	chosen := slices.Concat(inputs, beside)
	f, err := join(chosen, roles)
	if err != nil {
		return nil, err
	}
	f.headedBy = "the archive"
	if matrix := slices.IndexFunc(inputs, isMatrix); matrix >= 0 || roles.Inputs != nil {
		f.Inputs = slice.Span(0, f.Width-len(beside))
		f.inputsAre = fmt.Sprintf("the inputs, %s, have %s", namesOf(inputs), words.Count(len(f.Inputs), "column"))
	}
	if others := slices.DeleteFunc(all, func(a *array) bool { return slices.Contains(chosen, a) }); len(others) > 0 {
		f.LeftOut = []string{"the arrays " + namesOf(others)}
	}
	return f, f.assign(Roles{Label: roles.Label, Weight: roles.Weight})
}

func arraysOf(archive *zip.ReadCloser) (all []*array, _ error) {
	const most = 1 << 12 // each holds a decompressor
	if len(archive.File) > most {
		return nil, fmt.Errorf("it has %d arrays, and the limit is %d", len(archive.File), most)
	}
	for _, file := range archive.File {
		if name, ok := strings.CutSuffix(file.Name, ".npy"); ok {
			body, err := file.Open()
			var a *array
			if err == nil {
				a, err = openArray(body, name)
			}
			if err != nil {
				return nil, fmt.Errorf("%q: %w", file.Name, err)
			}
			all = append(all, a)
		}
	}
	if all == nil {
		return nil, errors.New("the archive has no NumPy arrays")
	}
	return all, nil
}

// chooseArrays returns those that may hold inputs, and those of the label and the weight.
func chooseArrays(all []*array, roles Roles) (inputs, beside []*array, _ error) {
	names := slice.Map(all, func(a *array) string { return a.name })
	for k, name := range append([]string{roles.Label, roles.Weight}, roles.Inputs...) {
		switch at := slices.Index(names, name); {
		case name == "" && k < 2:
		case at < 0:
			return nil, nil, fmt.Errorf("there is no array %q; %s", name, words.Suggest(name, names))
		case slices.Contains(inputs, all[at]) || slices.Contains(beside, all[at]):
			return nil, nil, fmt.Errorf("%s is named twice", all[at])
		case k < 2:
			beside = append(beside, all[at])
		default:
			inputs = append(inputs, all[at])
		}
	}
	if inputs != nil {
		return inputs, beside, nil
	}
	inputs = slices.DeleteFunc(slices.Clone(all), func(a *array) bool {
		return len(a.dims) == 0 || beside != nil && (slices.Contains(beside, a) || a.rows != beside[0].rows)
	})
	switch matrices := slices.DeleteFunc(slices.Clone(inputs), func(a *array) bool { return !isMatrix(a) }); {
	case len(inputs) == 0:
		return nil, nil, fmt.Errorf("none of the arrays %s has the inputs, with a row for each label", namesOf(all))
	case len(matrices) > 1:
		return nil, nil, fmt.Errorf("any of the arrays %s could be the inputs: %w", namesOf(matrices), ErrWhichColumns)
	case len(matrices) == 1:
		return matrices, beside, nil
	}
	return inputs, beside, nil
}

func isMatrix(a *array) bool { return len(a.dims) > 1 && a.width > 1 }

func namesOf(arrays []*array) string {
	return words.First(len(arrays), 12, func(k int) string { return strconv.Quote(arrays[k].name) })
}
