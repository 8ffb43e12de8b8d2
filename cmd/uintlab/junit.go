package main

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/uint"
)

type junitReport struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"`
	Skipped    int             `xml:"skipped,attr"`
	Time       string          `xml:"time,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	Time    string      `xml:"time,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
	Output  string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit reports a check, or the bad input that stopped it. A property that is unknown or vacuous
// is a failure too, since a skipped test would look like a pass.
func writeJUnit(path, model string, r *uint.CheckResult, badInput error) error {
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
	suite := junitSuite{Name: model, Time: seconds(0)}
	if badInput != nil {
		fault := &junitFault{Type: "bad input", Message: badInput.Error()}
		suite.Errors, suite.Cases = 1, []junitCase{{Name: "uintlab check", Class: model, Time: seconds(0), Error: fault}}
	} else {
		suite.Time, suite.Properties = seconds(r.Elapsed), []junitProperty{{"sha256", r.Model.SHA256}}
		for _, p := range r.Checks {
			c, text := junitCase{Name: p.Name, Class: r.Model.Name, Time: seconds(p.Result.Elapsed)}, strings.TrimSpace(p.Result.String()+"\n"+p.Note)
			if verdict := p.Result.Verdict; verdict == uint.Holds {
				c.Output = text
			} else {
				c.Failure = &junitFault{verdict.String(), verdict.String() + ": " + p.Result.Statement, text}
				suite.Failures++
			}
			suite.Cases = append(suite.Cases, c)
		}
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(junitReport{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	return files.WriteBytes(path, []byte(xml.Header+string(text)+"\n"))
}
