package uint

// Attack is the least perturbation of some features that changes the decision.
type Attack struct {
	FeatureSet
	// Epsilon is the attack power, as a share of each feature's range. If its
	// upper end is +Inf and Reason is Settled, there is no attack up to its lower end.
	Epsilon Bracket
	Witness *Point // an input within Epsilon.Upper that changes the decision
	Reason  Reason
}

// RadiusResult is the answer of [Radius].
type RadiusResult struct {
	Run
	Reference Point
	Attack
}

// ImportanceResult is the answer of [Importance].
type ImportanceResult struct {
	Run
	Reference Point
	Ranking   []Attack // most important first
	Together  Attack   // all those features at once
}

// Extremes are the least and the greatest value of something over a region.
type Extremes struct {
	Least, Greatest     Bracket
	LeastAt, GreatestAt *Point // inputs that reach Least.Upper and Greatest.Lower
	Reason              Reason
}

// Change is how far the output moves when some features do.
type Change struct {
	FeatureSet
	Extremes // of the output less its value at the reference
}

// SensitivityResult is the answer of [Sensitivity].
type SensitivityResult struct {
	Run
	Reference Point
	Epsilon   float64
	Output    int      // the output that is watched; of a classifier that gives out no scores, its label
	Watched   string   // the same in words
	Changes   []Change // the greatest change first
	Together  Change   // all those features at once
}

// RangeResult is the answer of [OutputRange].
type RangeResult struct {
	Run
	Statement string     // the region in words
	Empty     bool       // the region has no input
	Outputs   []Extremes // one for each output
}

// Pin is a part of an anchor.
type Pin struct {
	FeatureSet
	// Witness agrees with the reference on the rest of the anchor, yet changes the
	// decision: the pin is needed. It is nil if time ran out before that was shown.
	Witness *Point
}

// AnchorResult is the answer of [Anchor].
type AnchorResult struct {
	Run
	Reference Point
	Pins      []Pin   // the smallest proved anchor that was found
	Size      Bracket // of the least anchor; its upper end is len(Pins)
	Fixed     []int   // the features that the option Features left out; they stay as in the reference
	Reason    Reason
}

// Span is one side of a box that keeps the decision.
type Span struct {
	Feature int
	Interval
	// Below and Above lie just past Min and Max, otherwise in the box, and change the
	// decision. One is nil where the span reaches the feature's range, or time ran out.
	Below, Above *Point
}

// AnchorRangesResult is the answer of [AnchorRanges].
type AnchorRangesResult struct {
	Run
	Reference        Point
	Spans            []Span // proved as one box, with all other features anywhere in their ranges
	Covered, Samples int    // Covered of the model's Samples lie in that box
	Reason           Reason
}

// CounterfactualResult is the answer of [Counterfactual].
type CounterfactualResult struct {
	Run
	Reference Point
	Target    string // in words
	Metric    Metric
	Distance  Bracket // both ends are +Inf if it is proved that no input meets the target
	Witness   *Point  // the nearest input found that meets the target
	Changed   []int   // the features in which it differs, the greatest change first
	Reason    Reason
}

// Polygon is a convex polygon, as its corners in order. Each has the values of two features.
type Polygon [][2]float64

// Area is the part of a plane in which one decision is made.
type Area struct {
	Decision string
	Same     bool // it is the decision that Boundary was asked about
	Polygons []Polygon
	Share    Bracket // of the window's area
}

// BoundaryResult is the answer of [Boundary].
type BoundaryResult struct {
	Run
	Reference Point
	Features  [2]int
	Window    [2]Interval
	// Areas has one entry for each class, even if it is empty; a tie belongs to the first. For a model with a
	// tolerance it has the same decision, and then for each output below it and above it.
	Areas     []Area
	Undecided []Polygon // where the decision is not proved; none if Pieces is positive
	Share     Bracket   // of the window that keeps the decision
	Pieces    int       // linear pieces of the network in the window, or rectangles of trees; 0 if it was subdivided instead
	Reason    Reason

	Piece string // what one piece is, unless it is a linear piece
}
