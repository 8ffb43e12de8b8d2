package models

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/models/internal/bitrate"
	"github.com/uintlab/uintlab/models/internal/bloom"
	"github.com/uintlab/uintlab/models/internal/cardinality"
	"github.com/uintlab/uintlab/models/internal/congestion"
	"github.com/uintlab/uintlab/models/internal/index"
	"github.com/uintlab/uintlab/models/internal/scheduler"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

//go:generate sh -c "for file in weights/*.onnx; do go run ../cmd/uintlab train $(basename $DOLLAR{file} .onnx) --out $DOLLAR{file} || exit; done"
//go:embed weights/*.onnx
var weights embed.FS

// A shipped model is a system under its name in the catalogue.
type shipped struct {
	name string
	system.System
	claims func(*uint.Model, system.System) ([]Claim, error)
}

func systems() []shipped {
	return []shipped{
		{"aurora", congestion.System(32, 16), auroraClaims},
		{"aurora1", congestion.System(32, 32), auroraClaims},
		{"aurora2", congestion.System(48, 16), auroraClaims},
		{"aurora3", congestion.System(48, 32), auroraClaims},
		{"pensieve", bitrate.System(), pensieveClaims},
		{"index", index.Single(), indexClaims},
		{"rmi", index.Recursive(), indexClaims},
		{"bloom", bloom.System(), bloomClaims},
		{"cardinality", cardinality.System(), cardinalityClaims},
		{"scheduler", scheduler.System(), schedulerClaims},
	}
}

// Aurora returns the shipped congestion controller, "aurora". It reads ten steps
// of latency_inflation, latency_ratio and send_ratio, and a positive "rate" means
// send faster. [Load] has UINT's other three sizes as "aurora1" to "aurora3".
func Aurora() (*uint.Model, error) { return Load("aurora") }

// Pensieve returns the shipped bitrate selector, "pensieve". It has the 25 features
// of "uint/pensieve", and picks one of six bitrates for the next chunk of video.
func Pensieve() (*uint.Model, error) { return Load("pensieve") }

// Index returns the shipped learned index, "index": one network from a "key" to
// its "position" among 150,000 keys, both scaled to [0, 1].
func Index() (*uint.Model, error) { return Load("index") }

// RecursiveIndex returns "rmi", an index of the same keys as [Index] in which
// one network's output picks which of 16 others answers.
func RecursiveIndex() (*uint.Model, error) { return Load("rmi") }

// Bloom returns the shipped learned bloom filter, "bloom". It takes a "latitude"
// and a "longitude" in [0, 1] to be a key where "member" is 0.5 or more.
func Bloom() (*uint.Model, error) { return Load("bloom") }

// Cardinality returns the shipped row-count estimator, "cardinality". It reads a
// query as sets of tables, predicates and joins, laid out as in NN4SysBench.
func Cardinality() (*uint.Model, error) { return Load("cardinality") }

// Scheduler returns the shipped graph-network scheduler, "scheduler". It picks
// one of up to 20 stages of jobs, laid out as in NN4SysBench.
func Scheduler() (*uint.Model, error) { return Load("scheduler") }

func (s shipped) load() (*uint.Model, error) {
	file, err := weights.ReadFile("weights/" + s.name + ".onnx")
	if err != nil {
		return nil, err
	}
	network, err := onnx.Decode(s.name, file)
	if err != nil {
		return nil, err
	}
	d := s.Describe()
	d.Name = s.name
	return uint.ModelOfGraph(network.Graph, d, uint.Shipped, checksum(file))
}

func checksum(file []byte) string { return fmt.Sprintf("%x", sha256.Sum256(file)) }

func systemNamed(name string) (shipped, error) {
	var names []string
	for _, s := range systems() {
		if strings.EqualFold(s.name, name) {
			return s, nil
		}
		names = append(names, s.name)
	}
	return shipped{}, fmt.Errorf("there is no shipped model %q; %s", name, words.Suggest(name, names))
}

// systemOf finds the system whose features m has. Of several, it prefers the one that m is named after.
func systemOf(m *uint.Model) (shipped, error) {
	if err := check(m); err != nil {
		return shipped{}, err
	}
	candidates := systems()
	stem, _, _ := strings.Cut(m.Name, " (") // training adds a remark to the name
	if named, err := systemNamed(stem); err == nil {
		candidates = slices.Insert(candidates, 0, named)
	}
	for _, s := range candidates {
		if d := s.Describe(); slices.EqualFunc(d.Outputs, m.Outputs, func(a, b uint.Output) bool { return a.Name == b.Name }) &&
			slices.EqualFunc(d.Features, m.Features, func(a, b uint.Feature) bool { return a.Name == b.Name && a.Group == b.Group }) {
			return s, nil
		}
	}
	return shipped{}, fmt.Errorf("%s: its features and outputs are not those of a shipped model; if it does the same task, give it that model's Description with Describe", m.Name)
}

// check refuses an empty or a damaged model, as every method of one does.
func check(m *uint.Model) error {
	_, err := m.Select()
	return err
}
