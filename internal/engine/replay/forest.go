package replay

import (
	"cmp"
	"math"
	"math/big"

	"github.com/uintlab/uintlab/internal/graph"
)

// forest sets out to the values of each tree's leaf. Where a test may go either way, it covers every leaf that may be reached.
func (in *interpreter[T]) forest(out, features []T, trees []*graph.Tree) {
	for _, t := range trees {
		width := t.Width()
		in.descend(out[:width], features, t, true)
		out = out[width:]
	}
}

// descend adds the leaves that the features may reach to out, which holds nothing yet if first is set.
func (in *interpreter[T]) descend(out, features []T, t *graph.Tree, first bool) {
	for !t.IsLeaf() {
		surely, perhaps := 0, 0 // cuts below the feature
		for _, cut := range t.Cuts {
			least, greatest, defined := in.Compare(features[t.Feature], cut.At)
			if !defined {
				for i := range out {
					out[i] = in.Number(math.NaN())
				}
				return
			}
			if least > 0 || least == 0 && cut.Above {
				surely++
			}
			if greatest > 0 || greatest == 0 && cut.Above {
				perhaps++
			}
		}
		if surely != perhaps {
			in.descend(out, features, t.Sides[1-surely%2], first)
			first = false
		}
		t = t.Sides[surely%2]
	}
	for i, v := range t.Values {
		if first {
			out[i] = in.Number(v)
		} else {
			out[i] = in.Either(out[i], in.Number(v))
		}
	}
}

func (floats[F]) Compare(a F, v float64) (least, greatest int, defined bool) {
	sign := cmp.Compare(float64(a), v)
	return sign, sign, !math.IsNaN(float64(a))
}

// Either is never needed, as a float lies on one side of a cut.
func (floats[F]) Either(_, _ F) F { return F(math.NaN()) }

func (intervals) Compare(a interval, v float64) (least, greatest int, defined bool) {
	return cmp.Compare(a.lo, v), cmp.Compare(a.hi, v), a.defined()
}

func (intervals) Either(a, b interval) interval { return a.hull(b) }

func (continuous) Either(a, b interval) interval {
	if a != b {
		return undefined
	}
	return a
}

func (affines) Compare(a affine, v float64) (least, greatest int, defined bool) {
	return intervals{}.Compare(a.interval(), v)
}

func (affines) Either(a, b affine) affine { return affine{base: a.interval().hull(b.interval())} }

func (ar rationals) Compare(a bracket, v float64) (least, greatest int, defined bool) {
	if !a.defined() || !ar.affords(stepWork) {
		return 0, 0, false
	}
	at := new(big.Rat).SetFloat64(v)
	return a.lo.Cmp(at), a.hi.Cmp(at), true
}

func (rationals) Either(a, b bracket) bracket {
	if !a.defined() || !b.defined() {
		return bracket{}
	}
	return a.hull(b).tidy()
}
