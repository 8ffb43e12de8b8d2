package models

import (
	"errors"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/uint"
)

// checkScores refuses a model whose decision would be lost in a repair, or could not be trained.
func checkScores(m *uint.Model) error {
	if !hasOwnFile(m) {
		return checkOneTensor(m)
	} else if slices.ContainsFunc(uint.ScoresOf(m), func(j int) bool { return j >= len(m.Outputs) }) {
		return errors.New("the scores that choose its label are not among its outputs: export them too")
	}
	return nil
}

// lossOf is the cross-entropy of a classifier's scores, be they logits or shares, and the squared error of any other output.
func lossOf(m *uint.Model) train.Loss {
	g, scores := uint.GraphOf(m), uint.ScoresOf(m)
	if scores == nil {
		return train.Squared
	}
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
