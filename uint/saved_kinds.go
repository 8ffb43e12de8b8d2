package uint

import (
	"reflect"

	"github.com/uintlab/uintlab/internal/support/strictjson"
)

// This file has the names under which results are stored. None may change, as users' files have them.

// resultKinds returns a new result of each kind. Each also has the two methods below.
func resultKinds() map[string]AnyResult {
	return map[string]AnyResult{
		"verify":            new(Result),
		"sweep":             new(Sweep),
		"check":             new(CheckResult),
		"replay":            new(ReplayResult),
		"range":             new(RangeResult),
		"change":            new(ChangeResult),
		"radius":            new(RadiusResult),
		"importance":        new(ImportanceResult),
		"sensitivity":       new(SensitivityResult),
		"anchor":            new(AnchorResult),
		"anchor_ranges":     new(AnchorRangesResult),
		"counterfactual":    new(CounterfactualResult),
		"boundary":          new(BoundaryResult),
		"probability":       new(ProbabilityResult),
		"units":             new(UnitsResult),
		"rates":             new(RatesResult),
		"worst_error":       new(WorstErrorResult),
		"share":             new(ShareResult),
		"global_importance": new(GlobalImportanceResult),
		"envelope":          new(EnvelopeResult),
	}
}

// storedWords names the values of each enumeration in a result. What they print may change, and so does not serve.
func storedWords() strictjson.Words {
	return strictjson.Words{
		reflect.TypeFor[Verdict](): {Unknown: "unknown", Holds: "holds", Violated: "violated", Vacuous: "vacuous"},
		reflect.TypeFor[Reason](): {
			Settled: "settled", TimedOut: "timed_out", Interrupted: "interrupted", OutOfMemory: "out_of_memory",
			Tie: "tie", Undefined: "undefined", Rounding: "rounding",
		},
		reflect.TypeFor[Engine](): {Native: "native", Z3: "z3", PlainZ3: "plain_z3"},
		reflect.TypeFor[Origin](): {UserFile: "file", Published: "published", Shipped: "shipped", Built: "built"},
		reflect.TypeFor[Rule]():   {Automatic: "automatic", Argmax: "argmax", Argmin: "argmin", WithinTolerance: "tolerance", AboveThreshold: "threshold"},
		reflect.TypeFor[Metric](): {L1: "l1", L1MAD: "l1_mad", LInf: "l_inf"},
		reflect.TypeFor[Safety](): {Undecided: "undecided", Safe: "safe", Unsafe: "unsafe", Mixed: "mixed", Outside: "outside"},
	}
}

// MarshalJSON gives the format of [SaveResult].
func (r Result) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *Result) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r Sweep) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *Sweep) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r CheckResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *CheckResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r ReplayResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *ReplayResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r RangeResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *RangeResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r ChangeResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *ChangeResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r RadiusResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *RadiusResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r ImportanceResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *ImportanceResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r SensitivityResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *SensitivityResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r AnchorResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *AnchorResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r AnchorRangesResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *AnchorRangesResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r CounterfactualResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *CounterfactualResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r BoundaryResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *BoundaryResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r ProbabilityResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *ProbabilityResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r UnitsResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *UnitsResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r RatesResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *RatesResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r WorstErrorResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *WorstErrorResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r ShareResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *ShareResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r GlobalImportanceResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *GlobalImportanceResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }

// MarshalJSON gives the format of [SaveResult].
func (r EnvelopeResult) MarshalJSON() ([]byte, error) { return marshalResult(&r) }

// UnmarshalJSON reads the format of [SaveResult].
func (r *EnvelopeResult) UnmarshalJSON(text []byte) error { return unmarshalResult(text, r) }
