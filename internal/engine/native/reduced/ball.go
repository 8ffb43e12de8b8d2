package reduced

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Ball is the set of inputs with Σ Weights[i]*|x[i]-Centre[i]| <= Radius. In
// many dimensions it is far smaller than the box around it, and so are the
// bounds of neurons on it.
type Ball struct {
	Centre, Weights []float64
	Radius          float64
}

// Within returns a copy of the net whose restrictions are bounded on the ball, and hold only inside it.
func (n *Net) Within(b *Ball) *Net {
	inside := *n
	inside.ball = b
	return &inside
}

// spare returns the radius that is left at the box's nearest point, rounded up.
func (b *Ball) spare(lo, hi []float64) float64 {
	used := 0.0
	for i, c := range b.Centre {
		used += b.Weights[i] * max(lo[i]-c, c-hi[i], 0)
	}
	return b.Radius - used + round.Gamma(len(lo))*(b.Radius+used) + round.Tiny
}

// Share returns the part of the box's spare radius that input i spends by moving to x.
func (b *Ball) Share(i int, x float64, lo, hi []float64) float64 {
	return b.Weights[i] * math.Abs(min(max(x, lo[i]), hi[i])-min(max(b.Centre[i], lo[i]), hi[i])) / b.spare(lo, hi)
}

// Clip shrinks a box to what the ball reaches of it, and reports whether that is anything.
func (b *Ball) Clip(lo, hi []float64) bool {
	spare := b.spare(lo, hi)
	for i, c := range b.Centre {
		nearest, reach := min(max(c, lo[i]), hi[i]), spare/b.Weights[i]*(1+2*round.Unit)
		if reach >= 0 && reach < hi[i]-lo[i] {
			lo[i] = max(lo[i], math.Nextafter(nearest-reach, math.Inf(-1)))
			hi[i] = min(hi[i], math.Nextafter(nearest+reach, math.Inf(1)))
		}
	}
	return !(spare < 0)
}

// tiltByBall adds the Lagrangian of the ball's constraint to planes over the inputs. They stay lower bounds inside the ball,
// and their least value on the box rises. For any multiplier p, called the price, and any t with |t[i]| <= p*Weights[i],
// t·(x-Centre) <= p*Radius holds in the ball.
func (n *Net) tiltByBall(s *Scratch, a simd.Matrix, sums []float64) {
	b, rates := n.ball, s.weights.Take(n.Inputs)
	spare := b.spare(n.Lo[:n.Inputs], n.Hi[:n.Inputs])
	for j := range sums {
		price := n.ballPrice(a.ColRange(j, j+1), spare, rates)
		if price == 0 {
			continue
		}
		shift := price * b.Radius
		size := shift + math.Abs(sums[j])
		for i, c := range b.Centre {
			slope, t := &a.Data[i*a.RowStep+j], price*b.Weights[i]
			if n.Hi[i] <= c || n.Lo[i] < c && *slope > t {
				t = -t
			} else if n.Lo[i] < c && *slope > -t {
				t = -*slope
			}
			size += (math.Abs(t) + math.Abs(*slope)) * (n.Mag[i] + math.Abs(c))
			*slope, shift = *slope+t, shift+t*c
		}
		sums[j] -= shift + n.gamma*size
	}
}

// ballPrice returns the best multiplier for one plane. As in a fractional knapsack, it spends the spare radius on the inputs
// that lower the plane fastest, and returns the rate of the last one.
func (n *Net) ballPrice(slopes simd.Matrix, spare float64, rates []float64) float64 {
	b := n.ball
	for i, weight := range b.Weights {
		rates[i] = 0
		if weight > 0 {
			rates[i] = math.Abs(slopes.At(i, 0)) / weight
		}
	}
	for {
		best := 0
		for i, rate := range rates {
			if rate > rates[best] {
				best = i
			}
		}
		nearest := min(max(b.Centre[best], n.Lo[best]), n.Hi[best])
		room := n.Hi[best] - nearest
		if slopes.At(best, 0) > 0 {
			room = nearest - n.Lo[best]
		}
		spare -= room * b.Weights[best]
		if !(spare > 0 && rates[best] > 0) {
			return rates[best]
		}
		rates[best] = 0
	}
}
