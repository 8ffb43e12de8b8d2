package datasets

import (
	"context"
	_ "embed" // for the table of benchmarks
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/support/progress"
	"github.com/uintlab/uintlab/uint"
)

// PrintedSource cites the figures in a [Benchmark], and says what they were measured on.
const PrintedSource = "Lin et al., \"NN4SysBench: Characterizing Neural Network Verification for Computer Systems\" (2024), " +
	"Figures 4 and 5: a 32-core Xeon Gold 6338, with an NVIDIA A30 for α,β-CROWN; a time-out counts as 180 s"

// Benchmark is one network of NN4SysBench with ten specifications from one template.
type Benchmark struct {
	Name             string  // as in the paper, such as "CongestCtrl_small_spec101"
	AtHand           int     // cases that can be run without a download
	ABCrown, Marabou Printed // the paper's results for α,β-CROWN and Marabou
	ModelBytes       int64   // the size of the ONNX file
	InFigure5        bool    // it is in the paper's plot of time against model size
	Cases            []Case
}

// Printed is what the paper reports of one verifier on one benchmark; see [PrintedSource].
type Printed struct {
	Seconds                float64 // the mean of the ten cases; NaN if the verifier cannot run them
	Safe, Unsafe, TimedOut int     // cases
}

// Case is one of the suite's verification problems.
type Case struct {
	ONNX, VNNLIB string       // names of published files
	Availability Availability // of the file that is harder to get
	AtHand       bool         // it can be run without a download
}

//go:embed suite.txt
var suiteTable string

// Suite lists the 37 benchmarks of NN4SysBench in the order of the paper's
// Figure 4, and says of their 370 cases whether the files are at hand.
func Suite() []Benchmark {
	var suite []Benchmark
	files := map[string]File{}
	for _, f := range allFiles() {
		files[f.Name] = f
	}
	for line := range strings.Lines(suiteTable) {
		if line[0] == '#' {
			continue
		}
		var network, stem string
		b := Benchmark{Marabou: Printed{Seconds: math.NaN()}}
		a, m := &b.ABCrown, &b.Marabou
		// A line ends early where Marabou did not run.
		_, _ = fmt.Sscan(line, &b.Name, &network, &stem, &b.InFigure5,
			&a.Seconds, &a.Safe, &a.Unsafe, &a.TimedOut, &m.Seconds, &m.Safe, &m.Unsafe, &m.TimedOut)
		b.ModelBytes = max(files[networkFiles+network+".onnx"].Size, unpublished[network])
		for i := range paperCount {
			c := Case{ONNX: networkFiles + network + ".onnx", VNNLIB: fmt.Sprintf("%s%s_%d.vnnlib", specFiles, stem, i)}
			c.locate(files)
			if c.AtHand {
				b.AtHand++
			}
			b.Cases = append(b.Cases, c)
		}
		suite = append(suite, b)
	}
	return suite
}

func (c *Case) locate(files map[string]File) {
	order := []Availability{Cached, Mirrored, Rebuild, Remote, Unpublished}
	rank := func(f File) int { return slices.Index(order, f.Availability()) }
	network, published := files[c.ONNX]
	network.Name = c.ONNX
	c.Availability = order[max(rank(network), rank(files[c.VNNLIB]))]
	if !published && network.Availability() == Remote {
		c.Availability = Unpublished
	}
	c.AtHand = c.Availability != Remote && c.Availability != Unpublished
	if fam, _, ok := familyOf(files[c.VNNLIB]); ok && c.Availability == Rebuild {
		c.AtHand = !slices.ContainsFunc(fam.sources, func(name string) bool { return files[name].Availability() == Remote })
	}
}

// Load returns the case's model and property, and fetches or rebuilds their files if need be.
func (c Case) Load() (*uint.Model, uint.Property, error) {
	m, err := Model(path.Base(c.ONNX))
	if err != nil {
		return nil, nil, err
	}
	spec, err := Path(c.VNNLIB)
	if err != nil {
		return nil, nil, err
	}
	return m, uint.Spec(spec), nil
}

// Weights counts the floating-point weights stored in the case's ONNX file, and fetches it if need be.
func (c Case) Weights() (int, error) {
	file, err := Path(c.ONNX)
	if err != nil {
		return 0, err
	}
	return onnx.CountWeights(file)
}

// SaveSuite writes the suite in the competition's form: onnx/, vnnlib/ and
// instances.csv in dir. It returns the cases whose files could not be had, which
// the list leaves out. It refuses a folder that already has a list.
func SaveSuite(ctx context.Context, dir string) (leftOut []Case, err error) {
	if err := refuseList(dir); err != nil {
		return nil, err
	}
	var cases []Case
	for _, b := range Suite() {
		cases = append(cases, b.Cases...)
	}
	bar := progress.StartMeter("Gathering the suite", os.Stderr)
	defer bar.Done()
	var rows [][]string
	gathered := map[string]error{}
	for i, c := range cases {
		bar.Set(float64(i)/float64(len(cases)), fmt.Sprintf("%d of %d cases", i, len(cases)))
		row, err := c.gather(ctx, dir, gathered)
		switch {
		case err == nil:
			rows = append(rows, row)
		case errors.Is(err, ErrUnavailable) && len(rows) > 0: // if the first fails, there is no source at all
			leftOut = append(leftOut, c)
		default:
			return nil, err
		}
	}
	return leftOut, saveList(dir, rows)
}

// gather copies c's files to dir, unless they have been tried, and returns its row of the list.
func (c Case) gather(ctx context.Context, dir string, tried map[string]error) ([]string, error) {
	var row []string
	for _, name := range []string{c.ONNX, c.VNNLIB} {
		relative := strings.TrimPrefix(name, nn4sys+"Benchmarks/")
		if _, ok := tried[name]; !ok {
			source, err := fetchNamed(ctx, name)
			if err == nil {
				err = copyFile(source, filepath.Join(dir, relative))
			}
			tried[name] = err
		}
		if tried[name] != nil {
			return nil, tried[name]
		}
		row = append(row, relative)
	}
	return append(row, paperLimit), nil
}
