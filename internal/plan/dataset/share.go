package dataset

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Tally adds up the weights of the rows that are known to count, known not to, and open.
type Tally struct {
	For, Against, Open int
	sums               [3]engine.Bracket
}

// Add counts a row. It is open if neither yes nor no is set.
func (t *Tally) Add(weight float64, yes, no bool) {
	count, sum := &t.Open, &t.sums[2]
	if yes {
		count, sum = &t.For, &t.sums[0]
	} else if no {
		count, sum = &t.Against, &t.sums[1]
	}
	*count++
	sum.Lower, sum.Upper = round.AddDown(sum.Lower, weight), round.AddUp(sum.Upper, weight)
}

// Share encloses the share of the weight that counts. That holds too if some open rows turn out not to belong to the total.
func (t *Tally) Share() engine.Bracket {
	yes, no, open := t.sums[0], t.sums[1], t.sums[2]
	if yes.Upper+no.Upper == 0 {
		return engine.Bracket{Upper: 1}
	}
	most := round.AddUp(yes.Upper, open.Upper)
	return engine.Bracket{
		Lower: quotient(yes.Lower, round.AddUp(yes.Lower, round.AddUp(no.Upper, open.Upper)), 0),
		Upper: quotient(most, round.AddDown(most, no.Lower), 1),
	}
}

// quotient rounds a share towards 0 or 1.
func quotient(part, whole, towards float64) float64 {
	q := part / whole
	if excess := math.FMA(q, whole, -part); excess != 0 && (excess > 0) == (towards == 0) {
		return math.Nextafter(q, towards)
	}
	return q
}
