// Package resource keeps a computation within its limits on memory and on work.
//
// Go cannot recover from a failed allocation. Large allocations therefore ask [MemoryFits]
// first, and [WatchMemory] ends a computation that grows by small ones.
package resource
