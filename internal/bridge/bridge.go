// Package bridge lets the project's own packages pass between the public types
// of package uint and the internal ones, which are no part of the public API.
package bridge

import (
	"github.com/uintlab/uintlab/internal/bridge/hook"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/uint"
)

// Model makes a model of g, which is run in float32 as the files that we write are.
// The checksum is that of the file g came from, in hexadecimal.
func Model(g *graph.Graph, d uint.Description, origin uint.Origin, sha256 string) (*uint.Model, error) {
	return hook.Model.(func(*graph.Network, uint.Description, uint.Origin, string) (*uint.Model, error))(graph.Plain(g, graph.Float32), d, origin, sha256)
}

// Graph returns m's network in real arithmetic, or nil if it has none.
func Graph(m *uint.Model) *graph.Graph {
	if n := hook.Network.(func(*uint.Model) *graph.Network)(m); n != nil {
		return n.Given().Real()
	}
	return nil
}

// Property makes the property that no input meets q. The statement says it in words.
func Property(statement string, q *query.Query) uint.Property { return property(statement, q, false) }

// RealProperty is Property in real arithmetic, as a specification file of q would be.
func RealProperty(statement string, q *query.Query) uint.Property {
	return property(statement, q, true)
}

func property(statement string, q *query.Query, exact bool) uint.Property {
	return hook.Property.(func(string, *query.Query, bool) uint.Property)(statement, q, exact)
}

// Spec is uint.Spec for a caller that prints the answer in the file's own terms.
func Spec(path string, record *vnnlib.Record) uint.Property {
	return hook.Spec.(func(string, *vnnlib.Record) uint.Property)(path, record)
}
