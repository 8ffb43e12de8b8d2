package uint

import (
	"errors"
	"fmt"
	"slices"
)

// settings are the options of one call, in the order given.
type settings []Option

func (o Option) check(function string, takes []optionKind) error {
	v := o.numbers[0]
	switch {
	case !slices.Contains(everywhere, o.kind) && !slices.Contains(takes, o.kind):
		return fmt.Errorf("%s has no use for the option %s", function, o.kind)
	case o.kind == optContext && o.ctx == nil:
		return errors.New("the option Context was given nil")
	case notFinite(v) || notFinite(o.numbers[1]):
		return fmt.Errorf("the option %s needs finite numbers", o.kind)
	case o.kind == optUsing && v > float64(PlainZ3), o.kind == optDistance && v > float64(LInf):
		return fmt.Errorf("the option %s has no choice %v", o.kind, v)
	case v <= 0 && slices.Contains([]optionKind{optPrecision, optTolerance, optMaxEpsilon}, o.kind):
		return fmt.Errorf("the option %s needs a positive number, not %v", o.kind, v)
	case v < 0 && (o.kind == optTimeLimit || o.kind == optThreads):
		return fmt.Errorf("the option %s cannot be negative", o.kind)
	}
	return nil
}

// option returns the last option of any of the kinds.
func (s settings) option(kinds ...optionKind) (Option, bool) {
	for _, o := range slices.Backward(s) {
		if slices.Contains(kinds, o.kind) {
			return o, true
		}
	}
	return Option{}, false
}

func (s settings) has(kind optionKind) bool {
	_, ok := s.option(kind)
	return ok
}

func (s settings) number(kind optionKind, otherwise float64) float64 {
	if o, ok := s.option(kind); ok {
		return o.numbers[0]
	}
	return otherwise
}

// names returns the names in all options of a kind.
func (s settings) names(kind optionKind) []string {
	var names []string
	for _, o := range s {
		if o.kind == kind {
			names = append(names, o.names...)
		}
	}
	return names
}

func (s settings) using() Engine { return Engine(s.number(optUsing, float64(Native))) }

func (s settings) gap() float64 { return s.number(optPrecision, defaultPrecision) }

// discrete reports whether the declared legal values, whole numbers and one-hot sets apply.
func (s settings) discrete() bool { return !s.has(optUnlimited) || s.has(optDiscrete) }

// everywhere has the options that every call takes.
var everywhere = []optionKind{optTimeLimit, optContext, optThreads, optUsing, optPrecision, optTolerance, optClip, optDiscrete, optReal, optUnlimited}

func flattened(options []Option) (flat []Option) {
	for _, o := range options {
		if o.kind == "" {
			flat = append(flat, o.parts...)
		} else {
			flat = append(flat, o)
		}
	}
	return flat
}

// given returns the condition of the Given options.
func (s settings) given() Condition {
	var parts []Condition
	for _, o := range s {
		if o.kind == optGiven {
			parts = append(parts, *o.condition)
		}
	}
	return And(parts...)
}

// wantsExactMargin reports whether the later of ExactMargin and NoMargin is ExactMargin.
func (s settings) wantsExactMargin() bool {
	choice, _ := s.option(marginOptions...)
	return choice.kind == optExactMargin
}
