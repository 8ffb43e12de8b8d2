package files

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestOwnVariableThenXDGThenHome(t *testing.T) {
	for _, c := range []struct {
		find               func() (string, error)
		own, xdg, fallback string
	}{
		{DataDir, "UINTLAB_HOME", "XDG_DATA_HOME", "/user/.local/share/uintlab"},
		{CacheDir, "UINTLAB_CACHE", "XDG_CACHE_HOME", "/user/.cache/uintlab"},
	} {
		t.Setenv("HOME", "/user")
		for _, step := range [][3]string{
			{"/own", "/xdg", "/own"},
			{"", "/xdg", "/xdg/uintlab"},
			{"", "relative", c.fallback},
			{"", "", c.fallback},
		} {
			t.Setenv(c.own, step[0])
			t.Setenv(c.xdg, step[1])
			if got, err := c.find(); err != nil || got != step[2] {
				t.Errorf("%s=%q %s=%q: got %q, %v; want %q", c.own, step[0], c.xdg, step[1], got, err, step[2])
			}
		}
		t.Setenv("HOME", "")
		if _, err := c.find(); err == nil || !strings.Contains(err.Error(), c.own) {
			t.Errorf("without a home, the error %v does not name %s", err, c.own)
		}
	}
}

func TestEnvBinIsInData(t *testing.T) {
	t.Setenv("UINTLAB_HOME", "/own")
	if got, err := EnvBin(); err != nil || filepath.Dir(got) != "/own/env" {
		t.Errorf("got %q, %v", got, err)
	}
}
