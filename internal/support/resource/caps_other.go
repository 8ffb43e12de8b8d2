//go:build !linux

package resource

import "math"

// readCaps knows no limit here, which leaves only GOMEMLIMIT.
func readCaps() caps { return caps{math.MaxInt64, math.MaxInt64} }
