package resource

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestTheLeastLimitOfAGroupAndItsParentsHolds(t *testing.T) {
	for want, files := range map[int64]map[string]string{
		500: {
			"proc/self/cgroup": "0::/job/step\n", "sys/fs/cgroup/job/step/memory.max": "max\n",
			"sys/fs/cgroup/job/memory.max": "500\n", "sys/fs/cgroup/memory.max": "900\n",
		},
		600:           {"proc/self/cgroup": "0::/hidden/by/the/container\n", "sys/fs/cgroup/memory.max": "600\n"},
		700:           {"proc/self/cgroup": "5:cpu:/\n4:memory:/job\n", "sys/fs/cgroup/memory/job/memory.limit_in_bytes": "700\n"},
		math.MaxInt64: {},
	} {
		root := fstest.MapFS{}
		for name, text := range files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := groupLimit(root); got != want {
			t.Errorf("got %d, want %d, from %v", got, want, files)
		}
	}
}
