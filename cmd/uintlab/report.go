package main

import (
	"encoding/json"
	"io"
	"math"

	"github.com/uintlab/uintlab/uint"
)

// reportVersion is the format of every JSON answer. Within one format, fields are only ever added.
const reportVersion = 1

// A runReport is the JSON form of how an answer was obtained.
type runReport struct {
	Version int     `json:"uintlab"`
	Reason  string  `json:"reason,omitempty"`
	Model   string  `json:"model"`
	Origin  string  `json:"origin"`
	SHA256  string  `json:"sha256"`
	Engine  string  `json:"engine"`
	Seconds float64 `json:"seconds"`

	RealArithmetic bool `json:"real_arithmetic,omitempty"`
	Unlimited      bool `json:"unlimited,omitempty"`
}

// A roundingReport says what is known of a question that hangs on rounding.
type roundingReport struct {
	Bound       float64 `json:"rounding_bound,omitempty"`
	RealVerdict string  `json:"real_verdict,omitempty"`
}

func newRoundingReport(o uint.Outcome) (report roundingReport) {
	if !math.IsInf(o.RoundingBound, 0) {
		report.Bound = o.RoundingBound
	}
	if o.Reason == uint.Rounding {
		report.RealVerdict = o.RealVerdict.String()
	}
	return report
}

func newRunReport(r uint.Run, reason uint.Reason) runReport {
	origin := map[uint.Origin]string{uint.UserFile: "file", uint.Published: "published", uint.Shipped: "shipped", uint.Built: "built"}[r.Model.Origin]
	return runReport{reportVersion, unlessSettled(reason), r.Model.Name, origin, r.Model.SHA256, r.Engine.String(), r.Elapsed.Seconds(), r.RealArithmetic, r.Unlimited}
}

func unlessSettled(reason uint.Reason) string {
	if reason == uint.Settled {
		return ""
	}
	return reason.String()
}

func printJSON(w io.Writer, report any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}
