// Package hook holds the unexported functions of package uint that package
// bridge calls. They are untyped here because uint imports this package.
package hook

// Set once, when uint is initialised.
var (
	Model    any
	Network  any
	Spec     any
	Property any
)
