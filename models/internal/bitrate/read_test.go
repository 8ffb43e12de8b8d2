package bitrate

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func readText(t *testing.T, text string) (*Trace, error) {
	path := filepath.Join(t.TempDir(), "link.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadTrace(path)
}

func TestTracesAsPeopleSaveThem(t *testing.T) {
	want := newTrace()
	want.extend(2.5, 1.5)
	want.extend(2.5, 3)
	for _, text := range []string{
		"0 1.5\n2.5 3\n",
		"# a link\ntime (s) throughput (Mbit/s)\n0 1.5 # first\n\n2.5 3",
		"\ufeffseconds,mbps\r0,1.5\r2.5,3\r",
		"sep=;\nMy link;\n;\nTime;Mbps\n0;1,5\n2,5;3\n",
		"\"Mbps\",\"note\",\"Seconds\"\n\"1.5\",\"a\",\"0\"\n\"3\",\"b\",\"2.5\"\n",
		"0\t1,5\n2,5\t3,000\n",
		"rate,time\n1.5,0\n3,2.5\n",
		"time,mbps,rtt_ms\n0,1.5,40\n2.5,3,50\n",
	} {
		got, err := readText(t, text)
		if err != nil || !slices.Equal(got.seconds, want.seconds) || !slices.Equal(got.megabytes, want.megabytes) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestDoubtfulTracesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"0,1\n#DIV/0!,2\n9,1\n":                  "#DIV/0!",
		"0;1\n1,200;2\n":                         `:2: "1,200" cannot be read for sure`,
		"time_ms,mbps\n0,1\n500,2\n":             `"time_ms" names another unit`,
		"kbps,seconds\n900,1\n950,2\n":           `"kbps" names another unit`,
		"time (s) throughput (MB/s)\n0 1\n1 2\n": `"(MB/s)" names another unit`,
		"0 1\n1e-320 1\n":                        "less than a millisecond",
	} {
		if _, err := readText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzReadTrace(f *testing.F) {
	f.Add("mbps;time\n1,5;0\n2;3 # more\n")
	f.Add("0 1\n1 0\n")
	f.Fuzz(func(t *testing.T, text string) {
		link, err := readText(t, text)
		if err != nil {
			return
		}
		if !slices.IsSorted(link.seconds) || !slices.IsSorted(link.megabytes) {
			t.Errorf("the trace runs backwards: %v", link)
		}
		if seconds := link.download(3, 2); !(seconds > 0 && seconds < math.Inf(1)) {
			t.Errorf("a download takes %v s on %v", seconds, link)
		}
	})
}
