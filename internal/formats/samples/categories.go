package samples

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/delimited"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Categories names the values 0, 1, 2, … of an input.
type Categories struct {
	Names      []string
	OnlyByName bool // a number in its column is a name too
	Other      bool // the last name stands for any that is not listed
}

// A lookup reads the cells of one input that has categories.
type lookup struct {
	Categories
	codes    map[string]int
	unlisted map[string]bool // cells that were read as the last category
}

func lookupOf(c Categories) *lookup {
	if c.Names == nil {
		return nil
	}
	l := &lookup{c, map[string]int{}, map[string]bool{}}
	// A cell has lost the blanks around it, so a name is also known without its own, unless that is ambiguous.
	bare := map[string][]int{}
	for code, name := range c.Names {
		l.codes[name], bare[strings.TrimSpace(name)] = code, append(bare[strings.TrimSpace(name)], code)
	}
	for name, codes := range bare {
		if len(codes) == 1 {
			l.codes[name] = codes[0]
		}
	}
	return l
}

// names reports whether a cell is one of the categories. The lookup may be nil.
func (l *lookup) names(cell string) bool {
	if l == nil {
		return false
	}
	_, known := l.codes[cell]
	return known
}

// value reads a cell. The lookup may be nil.
func (l *lookup) value(cell string, spelling delimited.Spelling) (float64, error) {
	switch {
	case l.names(cell):
		return float64(l.codes[cell]), nil
	case l == nil || !l.OnlyByName && isValue(cell):
		return value(cell, spelling)
	case l.Other:
		l.unlisted[cell] = true
		return float64(len(l.Names) - 1), nil
	}
	return 0, fmt.Errorf("%.40q is none of its categories; %s", cell, words.Suggest(cell, l.Names))
}

// A categorySet has the names of the categories of all inputs.
type categorySet map[string]bool

func (want Columns) categories() categorySet {
	set := categorySet{}
	for _, input := range want {
		for _, name := range input.Categories.Names {
			set[strings.TrimSpace(name)] = true
		}
	}
	return set
}

func (s categorySet) has(cell string) bool { return s[cell] && cell != "" }

// noteUnlisted says which names the network does not know, unless it ignores their whole column.
func (s *Selection) noteUnlisted() (notes []string) {
	for i, from := range s.lookups {
		if from != nil && len(from.unlisted) > 0 && len(from.Names) > 1 {
			names := slice.Map(slices.Sorted(maps.Keys(from.unlisted)), strconv.Quote)
			notes = append(notes, fmt.Sprintf("the names %s in column %s, which the network does not know and reads as %s",
				words.List(names, 5), s.frame.Title(s.columns[i]), from.Names[len(from.Names)-1]))
		}
	}
	return notes
}
