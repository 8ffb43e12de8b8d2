package draw

import (
	"math"
	"slices"
)

// A node is a point of a grid over the window that is far finer than any picture.
type node [2]int

const nodesAcross = 1 << 16

// Outline returns loops that fill the same area as the polygons, without the edges
// that two of them share. That changes no point's winding number, and makes a
// picture of a thousand pieces as small as one of a few.
func Outline[Polygon ~[]XY](polygons []Polygon, window [2]Extent) [][]XY {
	next := map[node][]node{}
	var starts []node
	for _, p := range polygons {
		corners := anticlockwise(p, window)
		for i, from := range corners {
			to := corners[(i+1)%len(corners)]
			if back := slices.Index(next[to], from); back >= 0 {
				next[to] = slices.Delete(next[to], back, back+1)
			} else if from != to {
				next[from], starts = append(next[from], to), append(starts, from)
			}
		}
	}
	// As many edges leave a node as reach it, so a walk can stop only where it began.
	var loops [][]XY
	for _, at := range starts {
		var loop []XY
		for len(next[at]) > 0 {
			loop = append(loop, XY{coordinate(at[0], window[0]), coordinate(at[1], window[1])})
			to := next[at][0]
			next[at] = next[at][1:]
			at = to
		}
		if loop != nil {
			loops = append(loops, loop)
		}
	}
	return loops
}

func coordinate(step int, side Extent) float64 {
	return side.Lo + (side.Hi-side.Lo)*float64(step)/nodesAcross
}

func anticlockwise(p []XY, window [2]Extent) []node {
	corners, area := make([]node, len(p)), 0
	for i, corner := range p {
		for axis, side := range window {
			corners[i][axis] = int(math.Round(nodesAcross * side.Place(corner[axis])))
		}
	}
	for i, from := range corners {
		to := corners[(i+1)%len(corners)]
		area += from[0]*to[1] - from[1]*to[0]
	}
	if area < 0 {
		slices.Reverse(corners)
	}
	return corners
}
