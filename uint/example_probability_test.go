package uint_test

import (
	"fmt"

	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func ExampleProbability() {
	m := uint.Must(models.Bloom())
	rejects := uint.Formula("latitude > 0.5", "member < 0.5")
	r := uint.Must(uint.Probability(m, rejects, uint.Normal("longitude", 0.5, 0.2), uint.Threshold(0.9)))
	fmt.Println(r.Verdict, r.Holds.Lower >= 0.9)
	// Output: holds true
}

func ExampleCountUnits() {
	m := uint.Must(models.Bloom())
	r := uint.Must(uint.CountUnits(m, uint.Formula("true", "member < 0.5"), 100))
	fmt.Println(r.Count(uint.Safe)+r.Count(uint.Unsafe)+r.Count(uint.Mixed), r.Share.Lower > 0.8)
	// Output: 10000 true
}

func ExampleFilterRates() {
	m, d := uint.Must(models.Bloom()), uint.Must(models.Examples("bloom"))
	keys, nonKeys := d.X[:len(d.X)/2], d.X[len(d.X)/2:]
	r := uint.Must(uint.FilterRates(m, uint.Where("member >= 0.5"), keys, nonKeys))
	fmt.Println(r.FalseNegatives.Share.Upper < 0.1, r.FalsePositives.Share.Upper < 0.2)
	// Output: true true
}

func ExampleEntries() {
	m := uint.Must(models.Index())
	r := uint.Must(uint.Verify(m, uint.Entries([]uint.Entry{
		{Lo: []float64{0.5}, Hi: []float64{1}, Range: uint.Interval{Min: 0.9, Max: 1.1}},
		{Lo: []float64{0}, Hi: []float64{0.5}, Range: uint.Interval{Min: 0, Max: 0.5}},
	})))
	for _, f := range r.Table.Failures {
		fmt.Println("entry", f.Entry, "leaves", f.Range)
	}
	// Output: entry 1 leaves [0, 0.5]
}

func ExampleWorstError() {
	m, d := uint.Must(models.RecursiveIndex()), uint.Must(models.Examples("rmi"))
	worst := uint.Must(uint.WorstError(m, d.X, d.Y)).OnKeys.Error
	fmt.Println(uint.Must(uint.Verify(m, uint.ErrorBound(d.X, d.Y, 1.01*worst.Upper))).Verdict)
	fmt.Println(uint.Must(uint.Verify(m, uint.ErrorBound(d.X, d.Y, 0.99*worst.Lower))).Verdict)
	// Output:
	// holds
	// violated
}

func ExampleAll() {
	m, d := uint.Must(models.Index()), uint.Must(models.Examples("index"))
	r := uint.Must(uint.Verify(m, uint.All(uint.Monotone{Raise: "key", Tolerance: 0.01}, uint.ErrorBound(d.X, d.Y, 0.01))))
	for _, part := range r.Parts {
		fmt.Printf("%s: %s\n", part.Verdict, part.Statement)
	}
	// Output:
	// holds: raising key never lowers position by more than 0.01, within the features' ranges
	// holds: the error is at most 0.01 on each of 150000 keys
}
