package models_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func ExampleAurora() {
	m := uint.Must(models.Aurora())
	x := m.Sample(0)
	fmt.Println(uint.Must(uint.Verify(m, uint.Perturbation(x, 0.005, "send_ratio"))).Verdict)
	fmt.Println(uint.Must(uint.Verify(m, uint.Formula("send_ratio > 2 && latency_ratio < 1.01", "rate < 0"))).Verdict)
	// Output:
	// holds
	// violated
}

func ExampleExamples() {
	keys := uint.Must(models.Examples("index"))
	fmt.Println(keys, "end with", keys.X[149_999], keys.Y[149_999])
	// Output: 150000 examples end with [1] [1]
}

func ExampleMeasure() {
	card := uint.Must(models.Measure(uint.Must(models.Bloom())))
	fmt.Printf("%s: %.0f against %.0f for a %s\n", card.Scores[0].Measure, card.Scores[0].Learned, card.Scores[0].Baseline, card.Baseline)
	// Output: false positives with the backup filter, %: 12 against 37 for a bloom filter
}

func ExampleTrain() {
	m := uint.Must(models.Train("aurora", models.Training{Seed: 1, Hidden: []int{8}, Effort: 0.1}))
	reward := uint.Must(models.Measure(m)).Scores[0]
	fmt.Println(m.Name, "beats AIMD:", reward.Learned > reward.Baseline)
	// Output: aurora (seed 1) beats AIMD: true
}

func ExampleClaims() {
	m := uint.Must(models.Aurora())
	claim := uint.Must(models.Claims(m))[0]
	fmt.Println(claim)
	fmt.Println(uint.Must(uint.Verify(m, claim.Property)).Verdict)
	// Output:
	// reach-good: on a good link the sender speeds up
	// holds
}

func ExampleCheck() {
	checked := uint.Must(models.Check(uint.Must(models.Bloom())))
	for _, cell := range checked.Cells {
		fmt.Println(cell.Verdict, checked.RowLabels[cell.Row])
	}
	// Output:
	// holds prob-positives: at most 15% of the square is called a member
	// holds prob-negatives: at most 5% of the keys are turned away
}

func ExampleRepair() {
	m, keys := uint.Must(models.Index()), uint.Must(models.Examples("index"))
	within100 := uint.ErrorBound(keys.X, keys.Y, 100.0/149_999)
	r := uint.Must(models.Repair(m, within100, keys, nil, models.Retraining{}))
	fmt.Println(r.Rounds[0].Counterexamples, "keys were too far off; now the bound", r.Result.Verdict)
	// Output:
	// 743 keys were too far off; now the bound holds
}

func ExampleStream() {
	folder := uint.Must(os.MkdirTemp("", "trace"))
	defer func() { _ = os.RemoveAll(folder) }()
	trace := filepath.Join(folder, "link.txt")
	if err := os.WriteFile(trace, []byte("0 6.0\n100 0.6\n"), 0o600); err != nil { // seconds and Mbit/s
		panic(err)
	}
	video := uint.Must(models.Stream(uint.Must(models.Pensieve()), trace))
	fmt.Println(video.Chunks[20].Kbps, "kbps, and later", video.Chunks[40].Kbps)
	// Output: 4300 kbps, and later 750
}

func ExampleLoad() {
	fmt.Println(uint.Must(models.Load("rmi")))
	// Output:
	// rmi (trained by UINT Lab): 1 feature, 1 output, 64 samples
	// features: key
	// outputs: position
	// decision: tolerance ≈0.00133334
}
