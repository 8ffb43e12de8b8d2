package models

import (
	"fmt"
	"strings"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/slice"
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
	c.Scores = slice.Map(scores, func(score system.Score) Score { return Score(score) })
	return c
}

// String lays the card out as text, and marks each measure on which the baseline wins.
func (c *Card) String() string { return card.Text(c) }

// Summary is for UINT Lab's own packages.
func (c *Card) Summary() card.Card {
	s := card.Card{Headline: "Quality in UINT Lab's simulator", Source: fmt.Sprintf("%s, %s", c.Model, c.Origin)}
	if c.Origin == uint.Shipped {
		s.Source += ": not the network of any paper's authors"
	}
	s.Add("task", c.Task)
	s.Add("method", c.Method)
	s.Opening = s.Source + "\n" + strings.Join(slice.Map(s.Facts, card.Fact.String), "\n") + "\nin UINT Lab's simulator:"
	if losses := strings.Join(c.losses(), "; "); losses != "" {
		s.AddDetail(c.Baseline+" wins on", losses)
		s.Closing = []string{c.Baseline + " wins on: " + losses}
	}
	s.Table = card.NewTable("measure", "learned", c.Baseline, c.Trivial).With(card.Score, "learned", c.Baseline, c.Trivial)
	s.Table.Shown = len(c.Scores)
	for _, score := range c.Scores {
		s.Table.Add(score.Measure, score.Learned, score.Baseline, score.Trivial)
	}
	return s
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
	p.Chunks = slice.Map(chunks, func(c bitrate.Chunk) Chunk { return Chunk(c) })
	return p, nil
}
