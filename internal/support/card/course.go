package card

// A Course is one number of a run, step by step, as its table and its picture show it.
type Course struct {
	Name       string
	Values     []float64 // NaN at a step that has none
	Categories []string  // the names of the values, if they have any
	Picked     bool      // by the environment
	Hidden     bool      // from the model
}
