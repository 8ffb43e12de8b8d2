// Package uint verifies and explains the neural networks inside computer systems.
//
// [Load] reads a model, and [Verify] proves or refutes a [Property] of it:
//
//	m := uint.Must(uint.Load("aurora.onnx"))
//	x := m.Sample(0)
//	r, err := uint.Verify(m, uint.Perturbation(x, 0.005, "send_ratio"))
//
// [Radius], [Importance], [Sensitivity], [Anchor], [AnchorRanges],
// [Counterfactual] and [Boundary] explain the decision at one input.
//
// # Answers
//
// An answer is about the model as a runtime runs its file: with its label, in its number types,
// and on inputs within its limits. [RealArithmetic] and [Unlimited] ask for the papers' idealisation.
// Every witness has been replayed on the network as loaded. A number comes as a
// [Bracket], which more time only narrows. A time limit or an interrupt is no
// error: the result holds what is known so far, and its [Reason] says so.
//
// # Naming features
//
// Wherever features are asked for, each string is one of
//
//	send_ratio_3        a feature
//	download_time_7     a feature by its group and its step
//	8                   a feature by its position, from 0
//	send_ratio          a group, in order of history, oldest first
//	send_ratio[-5:]     its newest five; also [:5], [2:4] and [-1]
//	buffer+throughput   several of these, taken together
package uint

// Must returns v, and panics if err is not nil. It is for notebooks and tests.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
