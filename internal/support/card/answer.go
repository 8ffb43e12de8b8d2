package card

import "math"

// Version is the format of every JSON answer. Within one format, fields are only ever added.
const Version = 1

// An Answer is the JSON form of a result. Fields that do not apply are left out.
type Answer struct {
	Name      string `json:"name,omitempty"` // of a property in a file
	Verdict   string `json:"verdict,omitempty"`
	Statement string `json:"statement,omitempty"`
	*Bracket
	Vacuous bool `json:"vacuous,omitempty"`

	// The witness.
	Input      []float64         `json:"input,omitempty"`
	Output     []float64         `json:"output,omitempty"`
	Decision   string            `json:"decision,omitempty"`
	Float32    bool              `json:"float32,omitempty"`
	Categories map[string]string `json:"categories,omitempty"` // the names of its values, by feature
	// What a second model makes of it.
	OtherOutput   []float64 `json:"other_output,omitempty"`
	OtherDecision string    `json:"other_decision,omitempty"`

	Anchor     []int    `json:"anchor,omitempty"`
	Importance []Attack `json:"importance,omitempty"`
	Properties []Answer `json:"properties,omitempty"`

	// Of a question about rows of data.
	Rows     int        `json:"rows,omitempty"`
	Accuracy []Accuracy `json:"accuracy,omitempty"`
	Fragile  []Fragile  `json:"fragile,omitempty"`

	// What is known of a question that hangs on rounding.
	RoundingBound float64 `json:"rounding_bound,omitempty"`
	RealVerdict   string  `json:"real_verdict,omitempty"`

	// How the answer was obtained.
	Version        int     `json:"uintlab"`
	Reason         string  `json:"reason,omitempty"`
	Model          string  `json:"model"`
	Origin         string  `json:"origin"`
	SHA256         string  `json:"sha256"`
	Engine         string  `json:"engine"`
	Seconds        float64 `json:"seconds"`
	RealArithmetic bool    `json:"real_arithmetic,omitempty"`
	Unlimited      bool    `json:"unlimited,omitempty"`
}

// A Bracket has null for an end that is infinite.
type Bracket struct {
	Lower *float64 `json:"lower"`
	Upper *float64 `json:"upper"`
}

// NewBracket returns the JSON form of a bracket.
func NewBracket(lower, upper float64) *Bracket {
	end := func(v float64) *float64 {
		if math.IsInf(v, 0) {
			return nil
		}
		return &v
	}
	return &Bracket{end(lower), end(upper)}
}

// An Attack is one row of a ranking by importance.
type Attack struct {
	Name    string `json:"name"`
	Indices []int  `json:"indices"`
	Rank    int    `json:"rank"`
	*Bracket
	Reason string `json:"reason,omitempty"`
}

// An Accuracy is the share of the rows that is proved within one epsilon.
type Accuracy struct {
	Epsilon   float64 `json:"epsilon"`
	Lower     float64 `json:"lower"`
	Upper     float64 `json:"upper"`
	Proved    int     `json:"proved"`
	Refuted   int     `json:"refuted"`
	Undecided int     `json:"undecided"`
}

// A Fragile is a row with the least epsilon at which it is refuted.
type Fragile struct {
	Row  int `json:"row"`
	Line int `json:"line,omitempty"`
	*Bracket
}
