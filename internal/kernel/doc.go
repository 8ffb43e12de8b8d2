// Package kernel has no code of its own. Its tests, which need the build tag
// jupyter, try the packages below it together, through real Jupyter and GoNB.
//
//	setup    installs the parts, and starts Jupyter
//	front    is the kernel that Jupyter talks to; GoNB runs behind it
//	jupyter  reads and writes the protocol's messages
//	compose  turns a cell into a program
//	cell     runs inside that program
//	keep     carries its variables to the next one
package kernel
