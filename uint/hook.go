package uint

import (
	"github.com/uintlab/uintlab/internal/bridge/hook"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

func init() {
	hook.Model = newModel
	hook.Graph = func(m *Model) *graph.Graph { return m.graph }
	hook.Property = func(statement string, q *query.Query) Property { return posed{statement, q} }
}
