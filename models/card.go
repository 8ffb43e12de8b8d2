package models

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/bitrate"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

// Card says how well a model does its task.
type Card struct {
	Model    string
	Origin   uint.Origin
	Task     string
	Method   string  // how a shipped model is trained; empty for any other
	Baseline string  // the classical method
	Trivial  string  // a policy that ignores its input
	Scores   []Score // the main one first
}

// Score is one measure of a model and of its two rivals, on the same cases.
type Score struct {
	Measure                    string
	HigherIsBetter             bool
	Learned, Baseline, Trivial float64
}

// Measure runs m in the simulator of the shipped model whose features it has, on
// fixed test cases. It takes up to a few seconds.
func Measure(m *uint.Model) (*Card, error) {
	s, err := systemOf(m)
	if err != nil {
		return nil, err
	}
	return s.card(m, s.Measure(uint.GraphOf(m))), nil
}

func (s shipped) card(m *uint.Model, scores []system.Score) *Card {
	c := &Card{Model: m.Name, Origin: m.Origin, Task: s.Task, Baseline: s.Baseline, Trivial: s.Trivial}
	if m.Origin == uint.Shipped {
		c.Method = s.Method
	}
	for _, score := range scores {
		c.Scores = append(c.Scores, Score(score))
	}
	return c
}

// String lays the card out as text, and marks each measure on which the baseline wins.
func (c *Card) String() string {
	if c == nil {
		return "<nil>"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s\ntask: %s\n", c.whose(), c.Task)
	if c.Method != "" {
		fmt.Fprintf(&text, "method: %s\n", c.Method)
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "in UINT Lab's simulator\tlearned\t%s\t%s", c.Baseline, c.Trivial)
	for _, s := range c.Scores {
		fmt.Fprintf(table, "\n%s\t%s\t%s\t%s", s.Measure, figure(s.Learned), figure(s.Baseline), figure(s.Trivial))
	}
	_ = table.Flush() // a strings.Builder cannot fail
	if losses := c.losses(); len(losses) > 0 {
		fmt.Fprintf(&text, "\n%s wins on: %s", c.Baseline, strings.Join(losses, "; "))
	}
	return text.String()
}

func (c *Card) whose() string {
	if c.Origin == uint.Shipped {
		return fmt.Sprintf("%s, %s: not the network of any paper's authors", c.Model, c.Origin)
	}
	return fmt.Sprintf("%s, %s", c.Model, c.Origin)
}

// losses lists the measures on which the baseline wins.
func (c *Card) losses() (measures []string) {
	for _, s := range c.Scores {
		if s.Learned != s.Baseline && s.HigherIsBetter != (s.Learned > s.Baseline) {
			measures = append(measures, s.Measure)
		}
	}
	return measures
}

// figure keeps three digits, or as many as tell a percentage from 100.
func figure(v float64) string {
	n := 3
	for v < 100 && decimal.Nearest(v, n) == "100" {
		n++
	}
	return decimal.Nearest(v, n)
}

// Playback is one video, streamed over a user's link.
type Playback struct {
	Card
	Chunks []Chunk
}

// Chunk is one of a bitrate selector's decisions, and what came of it.
type Chunk struct {
	State  []float64 // the model's input, which can be verified and explained like a sample
	Kbps   float64
	Stall  float64 // seconds
	Reward float64
}

// Stream lets a model with the features of [Pensieve] play a video of 48 chunks over
// a recorded link. Each line of the file has a time in seconds and the throughput
// in Mbit/s from then on, with spaces or a comma between. A short trace repeats.
func Stream(m *uint.Model, trace string) (*Playback, error) {
	s, err := systemOf(m)
	if err != nil {
		return nil, err
	}
	if s.name != "pensieve" {
		return nil, fmt.Errorf("%s: only a model with the features of pensieve can stream a video", m.Name)
	}
	link, err := bitrate.ReadTrace(trace)
	if err != nil {
		return nil, err
	}
	scores, chunks := bitrate.Play(train.Predictor(uint.GraphOf(m)), link)
	p := &Playback{Card: *s.card(m, scores)}
	for _, c := range chunks {
		p.Chunks = append(p.Chunks, Chunk(c))
	}
	return p, nil
}
