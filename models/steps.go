package models

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/uint"
)

// AuroraStep is one monitor interval of a shipped or published Aurora, for
// [uint.Always] and [uint.Eventually]. The three histories shift, and the link
// picks the newest latency inflation, latency ratio and load from the given intervals.
//
// The output feeds back through the send ratio. An output of 1 raises the rate by
// 2.5% at once, while deliveries follow only a round trip later; so the newest
// send ratio is the load plus 0.025 times the output. An idle link has a load of 1.
func AuroraStep(m *uint.Model, inflation, latencyRatio, load uint.Interval) (uint.Step, error) {
	g, err := groupsOf(m, "Aurora", "latency_inflation latency_gradient", "latency_ratio", "send_ratio")
	if err != nil {
		return uint.Step{}, err
	}
	return uint.Step{
		Shift:  g,
		Choose: map[string]uint.Interval{g[0]: inflation, g[1]: latencyRatio, "load": load},
		Set:    map[string]string{g[2]: fmt.Sprintf("load + 0.025*%q", m.Outputs[0].Name)},
	}, nil
}

// PensieveStep is the download of one chunk by a shipped or published Pensieve,
// for [uint.Always] and [uint.Eventually]. The link picks the throughput, in MB/s.
//
// The chosen class feeds back as the last bitrate, and picks the chunk's size. Size
// over throughput is the download time, by which the buffer drains before it gains
// four seconds; both are clipped to their ranges. The chunks left count down to
// zero. Chunk sizes stay as they are: empty the step's Keep to let them vary.
func PensieveStep(m *uint.Model, throughput uint.Interval) (uint.Step, error) {
	g, err := groupsOf(m, "Pensieve", "prev_bitrate last_bitrate", "buffer", "throughput", "download_time", "remaining_chunks", "next_size")
	if err != nil {
		return uint.Step{}, err
	}
	if !(throughput.Min > 0) {
		return uint.Step{}, fmt.Errorf("the throughput is %s, and must be positive for a download to end", throughput)
	}
	return uint.Step{
		Shift:  g[:5:5],
		Keep:   g[5:],
		Choose: map[string]uint.Interval{"throughput": throughput},
		Set: map[string]string{
			g[0]:               "pick(argmax, 300, 750, 1200, 1850, 2850, 4300) / 4300",
			"download_time":    "clip(next_size[argmax] / next(throughput) / 10)",
			"buffer":           "clip(max(buffer - next(download_time), 0) + 0.4)",
			"remaining_chunks": "max(remaining_chunks - 1/48, 0)",
		},
	}, nil
}

// groupsOf finds m's name for each group. The papers differ, so a group may have several, between spaces.
func groupsOf(m *uint.Model, system string, groups ...string) ([]string, error) {
	if err := check(m); err != nil {
		return nil, err
	}
	found := make([]string, len(groups))
	for k, group := range groups {
		names := strings.Fields(group)
		at := slices.IndexFunc(m.Features, func(f uint.Feature) bool { return slices.Contains(names, f.Group) })
		if at < 0 {
			return nil, fmt.Errorf("%s is not laid out as %s is: it has no group %s", m.Name, system, names[0])
		}
		found[k] = m.Features[at].Group
	}
	return found, nil
}
