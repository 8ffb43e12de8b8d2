package uint

import (
	"github.com/uintlab/uintlab/internal/bridge/hook"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

func init() {
	hook.Model = func(n *graph.Network, d Description, origin Origin, sha256 string) (*Model, error) {
		return newModel(file{network: n}, d, origin, sha256)
	}
	hook.Network = func(m *Model) *graph.Network { return m.network }
	hook.Property = func(statement string, q *query.Query, exact bool) Property { return posed{statement, q, exact} }
	hook.Spec = func(path string, record *vnnlib.Record) Property { return spec{path, record} }
}
