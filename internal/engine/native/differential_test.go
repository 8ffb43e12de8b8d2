package native

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/random"
)

var (
	seeds     = flag.Int("seeds", 1000, "the number of random trials")
	twinSeeds = flag.Int("twin-seeds", 250, "the number of random trials of two runs")
	firstSeed = flag.Int("first-seed", 0, "the seed of the first random trial")
	shrinks   = flag.Bool("shrink", true, "shrink a failure, which may take minutes")
	withZ3    = flag.Bool("z3", true, "put the trials that it can take to z3 too")
)

// A failure is printed in its shrunk form, to be kept in testdata/shrunk.
func TestAnswersAgreeOnRandomTrials(t *testing.T) {
	runTrials(t, random.NewTrial, *seeds, 1000, map[string]int{
		"sat": 300, "unsat": 300, "decided": 900, "bracket settled": 850, "planted": 700, "z3": 200, "line": 50, "plane": 50,
		"softmax dropped": 2, "divisors shared": 2, "heads stripped": 5, "family swept": 10, "batched": 50, "crowded": 10,
	})
}

func TestAnswersAgreeOnRandomTwins(t *testing.T) {
	runTrials(t, random.NewTwinTrial, *twinSeeds, 250, map[string]int{
		"sat": 250, "unsat": 250, "decided": 900, "bracket settled": 600, "planted": 700, "z3": 200, "twins paired": 300, "warm": 25,
	})
}

// runTrials also checks that so many trials in a thousand have each note, if there are enough.
func runTrials(t *testing.T, draw func(seed int) random.Trial, trials, enough int, least map[string]int) {
	z3 := false
	if *withZ3 {
		t.Run("with z3", func(t *testing.T) { needZ3(t); z3 = true })
	}
	counts := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+trials; seed++ {
		trial := draw(seed)
		e := examine(t.Context(), trial, z3)
		for _, note := range e.notes {
			counts[note]++
		}
		if e.open != "" {
			t.Logf("seed %d is left open: %s", seed, e.open)
		}
		if e.fault == "" {
			continue
		} else if !*shrinks {
			t.Fatalf("seed %d: %s", seed, e.fault)
		}
		shrunk := shrink(trial, func(simpler random.Trial) bool { return examine(t.Context(), simpler, z3).fault != "" })
		t.Fatalf("seed %d: %s\nshrunk: %s\n%v", seed, e.fault, examine(t.Context(), shrunk, z3).fault, shrunk)
	}
	t.Log(counts)
	// Agreement means little unless each comparison was made, and most trials were decided.
	for note, perThousand := range least {
		if counts[note] < trials*perThousand/1000 && (note != "z3" || z3) && trials >= enough {
			t.Errorf("only %d of %d trials count as %q", counts[note], trials, note)
		}
	}
}

func TestShrunkFailuresStayMended(t *testing.T) {
	needZ3(t)
	files, err := filepath.Glob("testdata/shrunk/*.json")
	if len(files) == 0 {
		t.Fatal("there are no files", err)
	}
	for _, file := range files {
		var trial random.Trial
		text, err := os.ReadFile(file)
		if err != nil || json.Unmarshal(text, &trial) != nil {
			t.Fatalf("cannot read %s: %v", file, err)
		}
		if e := examine(t.Context(), trial, true); e.fault+e.open != "" {
			t.Errorf("%s: %s%s", file, e.fault, e.open)
		}
	}
}
