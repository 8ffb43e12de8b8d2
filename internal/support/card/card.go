// Package card is how a result describes itself, once. Its text comes from
// [Text], and its JSON is the card's [Answer]. Package viz makes the HTML and the
// saved tables from the same card.
package card

// A Result is a value that describes itself.
type Result interface{ Summary() Card }

// A Card is all that is said of one result. Any part may be missing.
type Card struct {
	Verdict    string // one word
	Unfinished bool
	Headline   string
	Facts      []Fact
	Values     []Value // of the whole result; CSV has them beside the table, with every digit
	Table      *Table
	Excerpt    bool // the table is only a glimpse, and not to be saved as if it were all
	Layout     Layout
	Source     string // which model and whose, and how long it took

	// Subject is the value that package viz draws, if it has a picture for that type.
	Subject any
	// Features are those that the table singles out, in its order. The picture shows the same ones.
	Features []int

	// Opening, if it is set, is what the text says in place of the headline and the facts.
	Opening string
	// Listed, if it is not nil, has the tables that the text lists in place of Table.
	Listed []*Table
	// Closing has the last lines of the text. Unlike Source, they are the same in every run.
	Closing []string

	Answer Answer
}

// A Fact is a short statement under the headline.
type Fact struct {
	Label, Value string
	Detail       bool // the text leaves it out, or says it elsewhere
}

func (f Fact) String() string { return f.Label + ": " + f.Value }

// A Value is a number, a bracket or a word that a fact is about.
type Value struct {
	Name  string
	Value any
}

// A Layout says which of its table and its picture a card shows. Either can always be saved.
type Layout uint8

// The layouts.
const (
	Both        Layout = iota
	FoldedTable        // the picture says it all, and the table opens on a click
	TableOnly
	Neither
)

// Add adds a fact, unless it has no value.
func (c *Card) Add(label, value string) { c.add(Fact{label, value, false}) }

// AddDetail is Add for a fact that only a notebook shows.
func (c *Card) AddDetail(label, value string) { c.add(Fact{label, value, true}) }

// Record adds a value.
func (c *Card) Record(name string, value any) { c.Values = append(c.Values, Value{name, value}) }

func (c *Card) add(f Fact) {
	if f.Value != "" {
		c.Facts = append(c.Facts, f)
	}
}

// ShowsTable says whether the layout has room for the table, and the table has rows.
func (c Card) ShowsTable() bool {
	return c.Table != nil && c.Layout != Neither && len(c.Table.Rows) > 0
}

// ShowsPicture says whether the layout has room for a picture.
func (c Card) ShowsPicture() bool { return c.Layout == Both || c.Layout == FoldedTable }
