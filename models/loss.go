package models

import (
	"errors"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/uint"
)

// scoresOf returns the positions of the outputs that decide.
func scoresOf(m *uint.Model) []int {
	at := slices.IndexFunc(m.OutputTensors, func(t uint.Tensor) bool { return t.Name == m.Decider })
	if m.Decider != "" && at >= 0 && len(m.OutputTensors[at].Indices) > 0 {
		return m.OutputTensors[at].Indices
	} else if label := uint.FileOf(m).Network.Label; label != nil {
		return label.Scores
	}
	return slice.Span(0, len(m.Outputs))
}

// checkScores refuses a model whose decision would be lost in a repair, or could not be trained.
func checkScores(m *uint.Model) error {
	if !hasOwnFile(m) {
		return checkOneTensor(m)
	} else if slices.ContainsFunc(scoresOf(m), func(j int) bool { return j >= len(m.Outputs) }) {
		return errors.New("the scores that choose its label are not among its outputs: export them too")
	}
	return nil
}

// lossOf is the cross-entropy of a classifier's scores, be they logits or shares, and the squared error of any other output.
func lossOf(m *uint.Model) train.Loss {
	g, scores := uint.GraphOf(m), scoresOf(m)
	from, _ := g.Source(g.Output, scores[len(scores)-1])
	shares := g.Nodes[from].Op == graph.Softmax || g.Nodes[from].Op == graph.Apply && g.Nodes[from].Func.Kind == graph.Sigmoid
	switch {
	case m.Rule == uint.Argmin:
		return train.Among(scores, train.Negated(train.CrossEntropy))
	case shares && (m.Rule == uint.Argmax || m.Rule == uint.AboveThreshold):
		return train.Among(scores, train.OfShares)
	case m.Rule == uint.Argmax:
		return train.Among(scores, train.CrossEntropy)
	}
	return train.Squared
}
