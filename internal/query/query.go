// Package query states the one question that the engines answer: is there an
// input in some region whose outputs meet some case? A query describes the bad
// behaviour, so such an input is a counterexample.
//
// Every number stands for the exact real value of its float64.
package query

// Term is a multiple of one variable. The network's inputs are variables 0 to
// Inputs-1, and its outputs follow them.
type Term struct {
	Var  int
	Coef float64
}

// Linear is the sum of its terms and Const.
type Linear struct {
	Terms []Term
	Const float64
}

// At evaluates f in plain floating point, at the inputs followed by the outputs.
func (f Linear) At(values []float64) float64 {
	sum := f.Const
	for _, t := range f.Terms {
		sum += t.Coef * values[t.Var]
	}
	return sum
}

// Atom is the condition Linear <= 0, or Linear < 0 if it is strict.
type Atom struct {
	Linear
	Strict bool
}

// Case is met when all its atoms are. A case with no atoms is always met.
type Case []Atom

// SeemsMet tests c in plain floating point, which proves nothing.
func (c Case) SeemsMet(values []float64) bool {
	for _, atom := range c {
		if sum := atom.At(values); !(sum < 0 || sum == 0 && !atom.Strict) {
			return false
		}
	}
	return true
}

// Region is a closed box of inputs with the cases that are bad inside it.
// Equal bounds fix an input, and crossed bounds make the box empty.
type Region struct {
	Lo, Hi []float64
	Cases  []Case
}

// Query asks for an input that lies in one region and meets one of its cases.
// Regions may share their slices; engines change nothing.
type Query struct {
	Inputs, Outputs int
	Regions         []Region
	// Legal, unless it is nil, has an entry for each input: the only values
	// that it may take, in rising order, or nil if it is continuous.
	Legal [][]float64
}

// Objective is the greatest of its linear functions. Anything else to minimise,
// such as a sum of distances, is first made an output of the graph.
type Objective []Linear
