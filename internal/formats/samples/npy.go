package samples

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/support/decimal"
)

const npyMagic = "\x93NUMPY"

var npyElements = map[string]tensor.Element{
	"f4": tensor.Float32, "f8": tensor.Float64, "b1": tensor.Bool,
	"i1": tensor.Int8, "i2": tensor.Int16, "i4": tensor.Int32, "i8": tensor.Int64,
	"u1": tensor.Uint8, "u2": tensor.Uint16, "u4": tensor.Uint32, "u8": tensor.Uint64,
}

// readNPY reads an array whose first axis runs over the samples, or which is one sample. It may overwrite data.
func readNPY(data []byte, width int) ([][]float64, error) {
	header, body, err := splitNPY(data)
	if err != nil {
		return nil, err
	}
	descr := regexp.MustCompile(`'descr':\s*'([<>|=])(f[48]|[iu][1248]|b1)'`).FindStringSubmatch(header)
	shape := regexp.MustCompile(`'shape':\s*\(([\d,\s]*)\)`).FindStringSubmatch(header)
	if descr == nil || shape == nil {
		return nil, errors.New("the array is not of float32, float64 or integers: convert it with astype(float)")
	}
	element := npyElements[descr[2]]
	dims, total := dimensions(shape[1], len(body)/element.Width)
	switch {
	case total < 0:
		return nil, fmt.Errorf("the file is cut short: it has %d bytes for an array of shape (%s)", len(body), shape[1])
	case total == 0:
		return nil, errors.New("the array is empty")
	case total != width && (len(dims) == 0 || total/dims[0] != width):
		return nil, fmt.Errorf("the array has shape (%s), but each sample needs %d values", shape[1], width)
	}
	const valueBytes, rowBytes = 8, 24
	if err := makeRoom(total, valueBytes, total/width, rowBytes); err != nil {
		return nil, err
	}
	transposed := regexp.MustCompile(`'fortran_order':\s*True`).MatchString(header)
	values := make([]float64, total)
	for i := range total {
		at := i
		if transposed {
			at = columnMajor(i, dims)
		}
		raw := body[at*element.Width:][:element.Width]
		if descr[1] == ">" {
			slices.Reverse(raw)
		}
		values[i] = element.Read(raw)
		if !decimal.Finite(values[i]) {
			return nil, fmt.Errorf("value %d of sample %d is %v", i%width, i/width, values[i])
		}
	}
	return slices.Collect(slices.Chunk(values, width)), nil
}

func splitNPY(data []byte) (header string, body []byte, err error) {
	const versionAt, lengthAt = 6, 8
	if len(data) >= lengthAt+4 {
		start, length := lengthAt+2, int(binary.LittleEndian.Uint16(data[lengthAt:]))
		if data[versionAt] > 1 {
			start, length = lengthAt+4, int(binary.LittleEndian.Uint32(data[lengthAt:]))
		}
		if length <= len(data)-start {
			return string(data[start : start+length]), data[start+length:], nil
		}
	}
	return "", nil, errors.New("the file is cut short in its NumPy header")
}

// dimensions reads a shape. Its total is -1 if it is more than most.
func dimensions(shape string, most int) (dims []int, total int) {
	total = 1
	for _, field := range strings.Fields(strings.ReplaceAll(shape, ",", " ")) {
		n, err := strconv.Atoi(field)
		if err != nil || total > 0 && n > most/total {
			return nil, -1
		}
		dims, total = append(dims, n), total*n
	}
	if total > most {
		return nil, -1
	}
	return dims, total
}

// columnMajor turns a position in C order into that of the same element in Fortran order.
func columnMajor(i int, dims []int) int {
	at := 0
	for axis := len(dims) - 1; axis >= 0; axis-- {
		at, i = at*dims[axis]+i%dims[axis], i/dims[axis]
	}
	return at
}
