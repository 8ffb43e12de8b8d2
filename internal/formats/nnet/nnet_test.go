package nnet

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/refuse"
)

// example computes relu(a + 2b + 1) - 3*relu(-a + 4b) + 0.5.
const example = `// two inputs, one hidden layer
2,2,1,2,
2,2,1,
0,
0.0,-4.0,
10.0,4.0,
5.0,0.0,100.0,
10.0,2.0,8.0,
1,2,
-1,4e0,
1,
0
1, -3,
0.5,
`

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "small.nnet")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(example, "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	n, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if y := replay.Eval(n.Layers, []float64{0.5, 1}); !slices.Equal(y, []float64{-6.5}) {
		t.Errorf("normalised: got %v", y)
	}
	if got := slices.Concat(n.Min, n.Max, n.Mean, n.Range); !slices.Equal(got, []float64{0, -4, 10, 4, 5, 0, 100, 10, 2, 8}) {
		t.Errorf("bounds, means and ranges: got %v", got)
	}
}

func TestBadFilesNameTheLine(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"2,2,1,2,", "2,3,1,2,", "line 3: the layer sizes disagree"},
		{"2,2,1,\n", "2,0.5,1,\n", "line 3: 0.5, in the layer sizes, is not a size"},
		{"2,2,1,\n", "2,2000000000,1,\n", "line 11: expected 2 numbers for the weights of neuron 2 in layer 1, found 1"},
		{"4e0", "nan", `line 10: "nan", in the weights of neuron 1 in layer 1, is not a finite number`},
		{"-1,4e0", "-inf,4", `line 10: "-inf", in the weights of neuron 1 in layer 1, is not a finite number`},
		{"2,2,1,2,", "2;2;1;2", "line 2: numbers are separated by commas"},
		{"2,2,1,2,", "2000000000,2,1,2,", "line 2: the network has 2000000000 layers"},
		{"2,2,1,2,\n2,", "2,2000000000,1,2,\n2000000000,", "line 3: the network has 2000000000 inputs"},
		{"0.5,\n", "", "line 13: the file ends before the bias of neuron 0 in layer 2"},
		{"0.5,\n", "0.5,\n7\n", "line 15: there is more after the last layer"},
	} {
		_, err := decode("a.nnet", strings.Replace(example, c.old, c.new, 1))
		if err == nil || !strings.HasPrefix(err.Error(), "a.nnet: "+c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(example)
	f.Fuzz(func(t *testing.T, text string) {
		n, err := decode("a.nnet", text)
		if errors.Is(err, refuse.ErrUnforeseen) {
			t.Fatal(err)
		}
		if err == nil && len(replay.Eval(n.Layers, n.Min)) == 0 {
			t.Errorf("a network of %d inputs has no output at its %d minima", n.Layers.Inputs(), len(n.Min))
		}
	})
}
