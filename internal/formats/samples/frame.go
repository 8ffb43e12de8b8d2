package samples

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Frame is every cell of a table, in eight bytes each, before any model has said what they mean. It never changes once it is read.
type Frame struct {
	Len, Width int
	Headings   []string // nil if no column has a name
	// Inputs has the columns of a model's inputs, in order, if the file's shape or the user says which they are.
	Inputs        []int
	Label, Weight int      // columns, or -1
	LeftOut       []string // which lines and arrays were passed over, and why

	// A block has blockRows rows. A cell is a number, or a NaN whose other bits give its place in words.
	blocks    [][]float64
	blockRows int
	words     []word
	lines     []int32 // of each row in a text
	// examples has, for each column, the first value of each form. They tell how the table spells its numbers.
	examples  [][]example
	separator rune
	indexed   bool // the first column is the index that pandas writes
	// For messages: where the headings are, and how many values the Inputs hold.
	headedBy, inputsAre string
}

// A word is a cell as it was spelt. Its value is NaN unless it stands for a number.
type word struct {
	text  string
	value float64
}

type example struct {
	form
	row  int
	text string
}

const (
	// mostCells bounds the memory that a file can ask for.
	mostCells = 1 << 28
	// mostColumns is twice the inputs that a network may have.
	mostColumns = 1 << 22
	// mostTexts is how many different texts of a column are kept.
	mostTexts = 1 << 16

	wordBits = 0x7ff8 << 48
)

// Every frame starts with these words.
const (
	emptyWord = iota
	lostWord  // a text past mostTexts
)

func cellOf(word int) float64 { return math.Float64frombits(wordBits | uint64(word)) }

func wordOf(cell float64) int { return int(uint32(math.Float64bits(cell))) }

func (f *Frame) cell(row, column int) float64 {
	return f.blocks[row/f.blockRows][row%f.blockRows*f.Width+column]
}

// Text returns a cell as it was spelt. In a column of very many different numbers, that is their shortest spelling.
func (f *Frame) Text(row, column int) string {
	if v := f.cell(row, column); !math.IsNaN(v) {
		return decimal.Exact(v)
	}
	return f.words[wordOf(f.cell(row, column))].text
}

// Value returns the number that a cell stands for, or NaN. It is only right in a column that [Frame.Select] has accepted.
func (f *Frame) Value(row, column int) float64 { return f.valueOf(f.cell(row, column)) }

func (f *Frame) valueOf(cell float64) float64 {
	if math.IsNaN(cell) {
		return f.words[wordOf(cell)].value
	}
	return cell
}

// Missing reports whether a cell is empty, in any of the ways in which programs write that.
func (f *Frame) Missing(row, column int) bool {
	return math.IsNaN(f.Value(row, column)) && isMissing(f.Text(row, column))
}

// Names lists the different texts of a column.
func (f *Frame) Names(column int) (names []string) {
	seen := map[string]bool{"": true}
	for row := range f.Len {
		if text := f.Text(row, column); !seen[text] {
			seen[text], names = true, append(names, text)
		}
	}
	return names
}

// Line returns the line of a row in its file, or 0 if that is no text.
func (f *Frame) Line(row int) int {
	if f.lines == nil {
		return 0
	}
	return int(f.lines[row])
}

// Place names a row for a message.
func (f *Frame) Place(row int) string {
	if f.lines == nil {
		return fmt.Sprint("row ", row)
	}
	return fmt.Sprint("line ", f.lines[row])
}

// At adds a cell's place to an error.
func (f *Frame) At(row, column int, err error) error {
	return fmt.Errorf("%s, column %s: %w", f.Place(row), f.Title(column), err)
}

func (f *Frame) heading(column int) string {
	if f.Headings == nil {
		return ""
	}
	return f.Headings[column]
}

// Title names a column for a message. As in an editor or in NumPy, a text's columns count from 1, and an array's from 0.
func (f *Frame) Title(column int) string {
	if f.heading(column) != "" {
		return strconv.Quote(f.heading(column))
	} else if f.lines == nil {
		return strconv.Itoa(column)
	}
	return strconv.Itoa(column + 1)
}

func (f *Frame) titles(columns []int) string {
	return words.First(len(columns), 12, func(k int) string { return f.Title(columns[k]) })
}

// A builder fills a frame.
type builder struct {
	*Frame
	known []map[string]int // for each column, the places of its words
	// spelt is how many words of a column may be numbers. Categories such as 5.1 and 5.10 differ only in their spelling.
	spelt int
}

func newBuilder(width int) (*builder, error) {
	const blockCells, speltInAll, speltInColumn = 1 << 16, 1 << 17, 1 << 12
	if width > mostColumns {
		return nil, fmt.Errorf("a row has %d cells, and the limit is %d", width, mostColumns)
	}
	f := &Frame{Width: width, Label: -1, Weight: -1, blockRows: max(1, blockCells/width), examples: make([][]example, width)}
	f.words = []word{emptyWord: {"", math.NaN()}, lostWord: {"(one of too many texts)", math.NaN()}}
	return &builder{f, make([]map[string]int, width), min(speltInColumn, speltInAll/width)}, nil
}

// row returns the cells of a row, and makes room for any that are new.
func (b *builder) row(row int) ([]float64, error) {
	for len(b.blocks) <= row/b.blockRows {
		cells := b.blockRows * b.Width
		if err := checkCells(len(b.blocks) * cells); err != nil {
			return nil, err
		} else if len(b.blocks)%16 == 15 && !resource.MemoryFits(16*8*cells) {
			return nil, resource.ErrOutOfMemory
		}
		b.blocks = append(b.blocks, make([]float64, cells))
	}
	b.Len = max(b.Len, row+1)
	return b.blocks[row/b.blockRows][row%b.blockRows*b.Width:][:b.Width], nil
}

func checkCells(cells int) error {
	if cells >= mostCells {
		return fmt.Errorf("the table has over %d cells, which is the limit: use a part of the data", mostCells-1)
	}
	return nil
}

// finish gives back the room that the last block did not need.
func (b *builder) finish() *Frame {
	last := len(b.blocks) - 1
	b.blocks[last] = slices.Clone(b.blocks[last][:(b.Len-last*b.blockRows)*b.Width])
	return b.Frame
}

// encode returns the cell for a text, which need not outlast the call.
func (b *builder) encode(text string, row, column int) float64 {
	known := b.known[column]
	full := len(known) >= b.spelt
	if text == "" {
		return cellOf(emptyWord)
	} else if !full || text[0] > '9' {
		if at, ok := known[text]; ok {
			return cellOf(at)
		}
	}
	v, f, isValue := looseValue(text)
	if isValue && !slices.ContainsFunc(b.examples[column], func(e example) bool { return e.form == f }) {
		b.examples[column] = append(b.examples[column], example{f, row, strings.Clone(text)})
	}
	if isValue && full {
		return v
	} else if at, ok := known[text]; ok {
		return cellOf(at)
	} else if len(known) >= mostTexts && !isMissing(text) {
		return cellOf(lostWord)
	}
	w := word{strings.Clone(text), math.NaN()}
	if isValue {
		w.value = v
	}
	if known == nil {
		b.known[column] = map[string]int{}
	}
	b.known[column][w.text], b.words = len(b.words), append(b.words, w)
	return cellOf(len(b.words) - 1)
}

// number returns the cell for a number of an array.
func (b *builder) number(v float64, row, column int) float64 {
	if decimal.Finite(v) {
		return v
	}
	return b.encode(fmt.Sprint(v), row, column)
}
