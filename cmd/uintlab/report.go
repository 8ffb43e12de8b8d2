package main

import (
	"encoding/json"
	"io"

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
}

func newRunReport(r uint.Run, reason uint.Reason) runReport {
	origin := map[uint.Origin]string{uint.UserFile: "file", uint.Published: "published", uint.Shipped: "shipped", uint.Built: "built"}[r.Model.Origin]
	return runReport{reportVersion, unlessSettled(reason), r.Model.Name, origin, r.Model.SHA256, r.Engine.String(), r.Elapsed.Seconds()}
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
