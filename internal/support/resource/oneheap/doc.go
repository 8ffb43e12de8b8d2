// Package oneheap lets a program run under `ulimit -v`. Only a main package imports it, for its effect.
//
// Where Go finds a C compiler, package net links the C library, which maps an
// unused heap of 64 MB for each thread and so leaves Go too few addresses. Only
// the environment at start-up can prevent that, so the program starts itself again.
// This must happen before other packages allocate. Go initialises a package as
// soon as its imports are ready, so this one imports next to nothing.
package oneheap
