package vnnlib

import "fmt"

// Record keeps what a command needs to answer a specification in its own terms.
type Record struct {
	// Network, unless it is empty, is the name that the specification must give its model.
	Network string

	Spec Spec
	// X and Y are the counterexample, with the values of all networks end to end.
	X, Y []float64
}

// Take records the specification that was read from path. A nil Record takes any.
func (r *Record) Take(path string, s Spec) error {
	if r == nil {
		return nil
	}
	r.Spec = s
	if r.Network != "" && s.Network != "" && r.Network != s.Network {
		return fmt.Errorf("%s needs a model for the network %q, but --network names %q", path, s.Network, r.Network)
	}
	return nil
}
