package samples

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const npyMagic = "\x93NUMPY"

var (
	npyType  = regexp.MustCompile(`'descr':\s*'([<>|=])(f[48]|[iu][1248]|b1)'`)
	npyOrder = regexp.MustCompile(`'fortran_order':\s*True`)
	npyShape = regexp.MustCompile(`'shape':\s*\(([\d,\s]*)\)`)
)

// readNPY reads an array whose first axis runs over the samples, or which is one sample.
func readNPY(data []byte, width int) ([][]float64, error) {
	header, body, err := splitNPY(data)
	if err != nil {
		return nil, err
	}
	element, shape := npyType.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if element == nil || shape == nil {
		return nil, errors.New("the array is not of float32, float64 or integers: convert it with astype(float)")
	}
	size := int(element[2][1] - '0')
	dims, total := dimensions(shape[1], len(body)/size)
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
	values, transposed := make([]float64, total), npyOrder.MatchString(header)
	for i := range total {
		at := i
		if transposed {
			at = columnMajor(i, dims)
		}
		v := valueOf(body[at*size:][:size], element[1] == ">", element[2][0])
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("value %d of sample %d is %v", i%width, i/width, v)
		}
		values[i] = v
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

func valueOf(element []byte, bigEndian bool, kind byte) float64 {
	var bits uint64
	for i, b := range element {
		if bigEndian {
			i = len(element) - 1 - i
		}
		bits |= uint64(b) << (8 * i)
	}
	switch unused := 64 - 8*len(element); {
	case kind == 'f' && unused == 0:
		return math.Float64frombits(bits)
	case kind == 'f':
		return float64(math.Float32frombits(uint32(bits)))
	case kind == 'i':
		return float64(int64(bits<<unused) >> unused)
	}
	return float64(bits)
}
