package samples

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/slice"
)

const npyMagic = "\x93NUMPY"

var npyElements = map[string]tensor.Element{
	"f2": tensor.Float16, "f4": tensor.Float32, "f8": tensor.Float64, "b1": tensor.Bool,
	"i1": tensor.Int8, "i2": tensor.Int16, "i4": tensor.Int32, "i8": tensor.Int64,
	"u1": tensor.Uint8, "u2": tensor.Uint16, "u4": tensor.Uint32, "u8": tensor.Uint64,
}

// An array is a stream in the .npy format, just after its header. Its first axis runs over the rows.
type array struct {
	name        string // in its archive, or its path
	body        io.Reader
	shape       string
	dims        []int
	rows, width int
	element     tensor.Element // with no Read for strings, and no Width for a type that is not read

	bigEndian, transposed bool
}

// readNPY reads an array of rows, or of just the given number of inputs. A label or a weight is one of its columns, or a file of its own.
func readNPY(r io.Reader, inputs int, roles Roles) (*Frame, error) {
	a, err := openArray(r, "")
	if err != nil {
		return nil, err
	} else if a.rows*a.width == inputs {
		a.dims, a.rows, a.width = append([]int{1}, a.dims...), 1, inputs
	}
	arrays := []*array{a}
	for _, path := range []string{roles.Label, roles.Weight} {
		if !strings.HasSuffix(strings.ToLower(path), ".npy") {
			continue
		}
		file, err := files.Open(path, files.Table)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		beside, err := openArray(file, path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		arrays = append(arrays, beside)
	}
	f, err := join(arrays, roles)
	if err != nil {
		return nil, err
	}
	if err := f.assign(roles); err != nil || f.Inputs != nil {
		return f, err
	}
	f.Inputs = slices.DeleteFunc(slice.Span(0, a.width), func(column int) bool { return column == f.Label || column == f.Weight })
	f.inputsAre = fmt.Sprintf("the array has shape (%s)", a.shape)
	if len(f.Inputs) < a.width {
		f.inputsAre += fmt.Sprintf(", of which %d columns are inputs", len(f.Inputs))
	}
	return f, nil
}

func openArray(r io.Reader, name string) (*array, error) {
	header, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	a := &array{name: name, body: r, transposed: regexp.MustCompile(`'fortran_order':\s*True`).MatchString(header)}
	shape := regexp.MustCompile(`'shape':\s*\(([\d,\s]*)\)`).FindStringSubmatch(header)
	if shape == nil {
		return nil, errors.New("the NumPy header has no shape")
	}
	if descr := regexp.MustCompile(`'descr':\s*'([<>|=])(f[248]|[iu][1248]|b1|U(\d{1,3}))'`).FindStringSubmatch(header); descr != nil {
		a.element, a.bigEndian = npyElements[descr[2]], descr[1] == ">"
		if letters, err := strconv.Atoi(descr[3]); err == nil {
			a.element.Width = 4 * letters
		}
	}
	a.shape, a.rows, a.width = shape[1], 1, 1
	for axis, field := range strings.Fields(strings.ReplaceAll(a.shape, ",", " ")) {
		n, err := strconv.Atoi(field)
		if err != nil || n >= mostCells || a.rows*a.width*n >= mostCells {
			return nil, fmt.Errorf("the array has shape (%s), so it is cut short, or else %w", a.shape, checkCells(mostCells))
		}
		if a.dims = append(a.dims, n); axis == 0 {
			a.rows = n
		} else {
			a.width *= n
		}
	}
	return a, nil
}

func readHeader(r io.Reader) (string, error) {
	const longest = 1 << 20
	read := func(n int) []byte {
		data, _ := io.ReadAll(io.LimitReader(r, int64(n))) // a failure leaves it short
		return data
	}
	start, length := read(len(npyMagic)+2), make([]byte, 4)
	if len(start) <= len(npyMagic) || string(start[:len(npyMagic)]) != npyMagic {
		return "", errors.New("this is no NumPy array")
	}
	copy(length, read(2*min(int(start[len(npyMagic)]), 2)))
	if n := int(binary.LittleEndian.Uint32(length)); 0 < n && n <= longest {
		if header := read(n); len(header) == n {
			return string(header), nil
		}
	}
	return "", errors.New("the file is cut short in its NumPy header")
}

// join lays arrays side by side. One of a single column gives it its name.
func join(arrays []*array, roles Roles) (*Frame, error) {
	width := 0
	for _, a := range arrays {
		switch width += a.width; {
		case a.element.Width == 0:
			return nil, fmt.Errorf("%s is not of floats, integers or strings: convert it with astype(float) or astype(str)", a)
		case a.rows*a.width == 0:
			return nil, fmt.Errorf("%s is empty", a)
		case a.rows != arrays[0].rows:
			return nil, fmt.Errorf("%s has %d rows, but %s has %d", a, a.rows, arrays[0], arrays[0].rows)
		case a.width > 1 && a.name != "" && (a.name == roles.Label || a.name == roles.Weight):
			return nil, fmt.Errorf("%s has shape (%s), and must have one value for each row: for one-hot labels, save their argmax", a, a.shape)
		}
	}
	b, err := newBuilder(width)
	first := 0
	for i := 0; err == nil && i < len(arrays); i++ {
		a := arrays[i]
		if a.name != "" && a.width == 1 {
			b.Headings = append(b.Headings, make([]string, width-len(b.Headings))...)
			b.Headings[first] = a.name
		}
		err, first = a.fill(b, first), first+a.width
	}
	if err != nil {
		return nil, err
	}
	return b.finish(), nil
}

func (a *array) String() string {
	if a.name == "" {
		return "the array"
	}
	return fmt.Sprintf("the array %q", a.name)
}

// fill reads the array into the columns from first on.
func (a *array) fill(b *builder, first int) (err error) {
	size := a.element.Width
	buffer := make([]byte, size*max(1, 1<<16/size))
	var raw []byte
	var cells []float64
	for i, row, column := 0, 0, 0; i < a.rows*a.width; i, raw = i+1, raw[size:] {
		if len(raw) == 0 {
			raw = buffer[:min(len(buffer), size*(a.rows*a.width-i))]
			if _, err := io.ReadFull(a.body, raw); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				return fmt.Errorf("the file is cut short: %s has shape (%s)", a, a.shape)
			} else if err != nil {
				return err
			}
		}
		if a.transposed {
			at := rowMajor(i, a.dims)
			row, column = at/a.width, at%a.width
		}
		if a.transposed || column == 0 {
			if cells, err = b.row(row); err != nil {
				return err
			}
		}
		cells[first+column] = a.cell(b, raw[:size], row, first+column)
		if column++; column == a.width {
			row, column = row+1, 0
		}
	}
	_, err = io.CopyN(io.Discard, a.body, 1) // a checksum is compared at the end
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (a *array) cell(b *builder, raw []byte, row, column int) float64 {
	if a.element.Read != nil {
		if a.bigEndian {
			slices.Reverse(raw)
		}
		return b.number(a.element.Read(raw), row, column)
	}
	var letters []rune
	for letter := range slices.Chunk(raw, 4) {
		if a.bigEndian {
			slices.Reverse(letter)
		}
		letters = append(letters, rune(binary.LittleEndian.Uint32(letter)))
	}
	return b.encode(strings.TrimSpace(strings.TrimRight(string(letters), "\x00")), row, column)
}

// rowMajor turns a position in Fortran order into that of the same element in C order.
func rowMajor(i int, dims []int) (at int) {
	for _, n := range dims {
		at, i = at*n+i%n, i/n
	}
	return at
}
