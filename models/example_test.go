package models_test

import (
	"fmt"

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
