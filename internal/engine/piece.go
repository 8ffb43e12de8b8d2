package engine

import "errors"

// ErrNotLinear says that the network is not made of linear pieces in the region.
var ErrNotLinear = errors.New("the network is not piecewise linear")

// Piece is a convex polygon of two inputs, u and v, on which the network is affine.
type Piece struct {
	Polygon [][2]float64 // its corners, anticlockwise
	Outputs [][3]float64 // {a, b, c} stands for a*u + b*v + c
}

// Clip returns the part of a convex polygon where f[0]*u + f[1]*v + f[2] <= 0.
func Clip(polygon [][2]float64, f [3]float64) [][2]float64 {
	clipped := make([][2]float64, 0, len(polygon)+1)
	for i, p := range polygon {
		q := polygon[(i+1)%len(polygon)]
		here, next := ValueAt(f, p), ValueAt(f, q)
		if here <= 0 {
			clipped = append(clipped, p)
		}
		if here < 0 && next > 0 || here > 0 && next < 0 {
			share := here / (here - next)
			clipped = append(clipped, [2]float64{p[0] + share*(q[0]-p[0]), p[1] + share*(q[1]-p[1])})
		}
	}
	return clipped
}

// ValueAt returns f[0]*u + f[1]*v + f[2] at the point p = (u, v).
func ValueAt(f [3]float64, p [2]float64) float64 { return f[0]*p[0] + f[1]*p[1] + f[2] }
