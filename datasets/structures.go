package datasets

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

const keyFile = "Khoury-srg/Ouroboros/data/learned_index/lognormal.csv"

// structureTemplates are those of the two learned data structures.
func structureTemplates() []template {
	return []template{
		{
			Template: Template{"index", "each key's position is predicted to within 200 places"},
			networks: map[string]string{"small": "lindex", "large": "lindex_deep"},
			entries:  true,
			unit:     true,
			pool:     indexPool,
		},
		{
			Template: Template{"bloom", "no point of a small square of non-keys is called a member"},
			networks: map[string]string{"small": "bloom_filter"},
			unit:     true,
			pool:     bloomPool,
		},
	}
}

func indexPool(j *job) (pool, error) {
	if j.Model == nil {
		return publishedIndexPool(j.Context)
	}
	if err := j.fitsLabelled(1); err != nil {
		return pool{}, err
	}
	var keys, positions []float64
	for i, x := range j.Inputs {
		if i > 0 && x[0] < keys[i-1] {
			return pool{}, fmt.Errorf("the keys must be sorted, and input %d is less than the one before", i)
		}
		keys, positions = append(keys, x[0]), append(positions, j.Targets[i][0])
	}
	return keyPool(keys, positions), nil
}

func publishedIndexPool(ctx context.Context) (pool, error) {
	data, err := readPublished(ctx, keyFile)
	if err != nil {
		return pool{}, err
	}
	lines := strings.Fields(string(data))[1:]
	keys, positions := make([]float64, len(lines)), make([]float64, len(lines))
	for i, line := range lines {
		text, _, _ := strings.Cut(line, ",")
		key, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return pool{}, err
		}
		keys[i], positions[i] = float64(float32((key-12)/38078947)), float64(float32(float64(i)/float64(len(lines)-1)))
	}
	return keyPool(keys, positions), nil
}

// keyPool has a box from each key's lower neighbour to its upper one.
func keyPool(keys, positions []float64) pool {
	return pool{max(len(keys)-3, 0), func(i int) entry {
		at, slack := i+2, 200/float64(len(keys)-1)
		b := entryAt(keys[at:at+1], atMost(1, positions[at]-slack), atLeast(1, positions[at]+slack))
		b.Lo[0], b.Hi[0] = keys[at-1], keys[at+1]
		return b
	}}
}

// bloomPool has squares whose low corner is a non-key. The published filter's
// keys were never released; its non-keys were close to uniform, and so are these.
func bloomPool(j *job) (pool, error) {
	const side = 1.0 / 3000
	var corners [][]float64
	if j.Model == nil {
		for chance := newTwister(j.Seed); len(corners) < 3000; {
			corners = append(corners, []float64{chance.uniform(0, 1-side), chance.uniform(0, 1-side)})
		}
	} else if err := j.fitsLabelled(2); err != nil {
		return pool{}, err
	}
	for i, x := range j.Inputs {
		if j.Targets[i][0] < 0.5 {
			corners = append(corners, x)
		}
	}
	return pool{len(corners), func(i int) entry {
		b := entryAt(corners[i], atLeast(2, 0.5))
		b.Hi[0], b.Hi[1] = b.Hi[0]+side, b.Hi[1]+side
		return b
	}}, nil
}
