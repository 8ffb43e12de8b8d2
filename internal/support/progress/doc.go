// Package progress reports the progress of long work to a notebook or a terminal, and carries a
// notebook's interrupt to that work.
package progress
