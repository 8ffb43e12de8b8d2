package uint_test

import (
	"os"
	"testing"
	"time"

	"github.com/uintlab/uintlab/uint"
)

// BenchmarkTables7And8 finds the ten least attack powers that the UINT paper prints.
func BenchmarkTables7And8(b *testing.B) {
	pensieve, aurora := published(b, "pensieve"), published(b, "aurora0")
	for b.Loop() {
		for _, table := range []struct {
			m    *uint.Model
			rows []string
		}{
			{pensieve, []string{"prev_bitrate", "buffer", "throughput[-1]", "download_time[-1]"}},
			{aurora, []string{"send_ratio[-5:]", "latency_ratio[-5:]", "latency_inflation[-5:]"}},
			{aurora, []string{"send_ratio", "latency_ratio", "latency_inflation"}},
		} {
			for _, attack := range must(uint.Importance(table.m, table.m.Sample(0), ideal(uint.Features(table.rows...))))(b).Ranking {
				if attack.Reason != uint.Settled || attack.Witness == nil {
					b.Fatalf("%s is left at %v", attack.Name, attack.Epsilon)
				}
			}
		}
	}
}

// BenchmarkAuroraGrid verifies the 1,600 perturbations of the UINT paper's Table 4, with default margins.
func BenchmarkAuroraGrid(b *testing.B) {
	grids := map[*uint.Model][]uint.Property{}
	for _, r := range referenceRows(b, "adversarial_aurora.csv") {
		grids[r.m] = append(grids[r.m], r.property(b))
	}
	for b.Loop() {
		holds := 0
		for m, properties := range grids {
			holds += must(uint.VerifyAll(m, properties))(b).Count(uint.Holds)
		}
		if holds != 1589 {
			b.Fatalf("%d hold, want 1589", holds)
		}
	}
}

// openQuestion skips a benchmark unless UINTLAB_OPEN_QUESTIONS gives it a time limit, such as 10m.
func openQuestion(b *testing.B) (*uint.Model, uint.Option) {
	limit, err := time.ParseDuration(os.Getenv("UINTLAB_OPEN_QUESTIONS"))
	if err != nil {
		b.Skip("set UINTLAB_OPEN_QUESTIONS to a time limit, such as 10m")
	}
	return published(b, "pensieve"), ideal(uint.TimeLimit(limit))
}

func reportBracket(b *testing.B, result any, bracket uint.Bracket) {
	b.Log(result)
	b.ReportMetric(bracket.Lower, "lower")
	b.ReportMetric(bracket.Upper, "upper")
}

func BenchmarkOpenLeastAnchor(b *testing.B) {
	m, limit := openQuestion(b)
	for b.Loop() {
		r := must(uint.Anchor(m, m.Sample(0), limit))(b)
		reportBracket(b, r, r.Size)
	}
}

func BenchmarkOpenCounterfactual(b *testing.B) {
	m, limit := openQuestion(b)
	for b.Loop() {
		r := must(uint.Counterfactual(m, m.Sample(0), uint.Decides(2), limit))(b)
		reportBracket(b, r, r.Distance)
	}
}
