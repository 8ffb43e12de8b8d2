package uint

import (
	"github.com/uintlab/uintlab/internal/formats"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// The functions in this file are for UINT Lab's own packages. They take or return internal
// types, which other modules cannot name, and they may change in any release.

// ModelOfGraph is for UINT Lab's own packages. It makes a model that runs g in float32.
// The checksum is that of the file that g came from, in hexadecimal.
func ModelOfGraph(g *graph.Graph, d Description, origin Origin, sha256 string) (*Model, error) {
	d.Samples = cloneRows(d.Samples)
	return newModel(formats.File{Network: graph.Plain(g, graph.Float32)}, d, origin, sha256)
}

// ModelOfFile is for UINT Lab's own packages. It is [ModelOfGraph] for a network as a reader gave it.
func ModelOfFile(f formats.File, d Description, origin Origin, sha256 string) (*Model, error) {
	return newModel(f, d, origin, sha256)
}

// FileOf is for UINT Lab's own packages. It returns what m keeps of its file.
func FileOf(m *Model) formats.File { return m.file }

// ScoresOf is for UINT Lab's own packages. It returns the positions of the outputs that decide, or nil if that is open.
// One past the model's Outputs is a score that the file keeps inside.
func ScoresOf(m *Model) graph.Scores {
	d, _ := m.decider() // a Decider that does not fit leaves it open, and fails every question
	return d.outputs
}

// GraphOf is for UINT Lab's own packages. It returns m's network in real arithmetic, or nil if it has none.
func GraphOf(m *Model) *graph.Graph {
	if m.file.Network == nil {
		return nil
	}
	return m.file.Network.Given().Real()
}

// PropertyOfQuery is for UINT Lab's own packages. It makes the property that no input meets q.
// If exact is set, the property is about real arithmetic, as a specification file of q would be.
func PropertyOfQuery(statement string, q *query.Query, exact bool) Property {
	return posed{statement, q, exact}
}

// RecordedSpec is for UINT Lab's own packages. It is [Spec] for a caller that prints the answer in the file's own terms.
func RecordedSpec(path string, record *vnnlib.Record, others ...*Model) Property {
	return spec{path, others, record}
}
