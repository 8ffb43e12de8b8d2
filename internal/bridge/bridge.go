// Package bridge lets the project's own packages pass between the public types
// of package uint and the internal ones, which are no part of the public API.
package bridge

import (
	"github.com/uintlab/uintlab/internal/bridge/hook"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/uint"
)

// Model makes a model of g. The checksum is that of the file g came from, in hexadecimal.
func Model(g *graph.Graph, d uint.Description, origin uint.Origin, sha256 string) (*uint.Model, error) {
	return hook.Model.(func(*graph.Graph, uint.Description, uint.Origin, string) (*uint.Model, error))(g, d, origin, sha256)
}

// Graph returns m's network.
func Graph(m *uint.Model) *graph.Graph {
	return hook.Graph.(func(*uint.Model) *graph.Graph)(m)
}

// Property makes the property that no input meets q. The statement says it in words.
func Property(statement string, q *query.Query) uint.Property {
	return hook.Property.(func(string, *query.Query) uint.Property)(statement, q)
}
