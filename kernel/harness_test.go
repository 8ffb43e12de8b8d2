//go:build jupyter

package kernel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uintlab/uintlab"
)

// scratch holds the installation. Its name is hard on whatever forgets to quote it.
var scratch string

// online is the environment before the network is cut off.
var online = os.Environ()

func TestMain(m *testing.M) {
	// UINTLAB_TEST_HOME keeps the installation between runs.
	scratch = os.Getenv("UINTLAB_TEST_HOME")
	var err error
	if scratch == "" {
		scratch, err = os.MkdirTemp("", `uintlab's "tést" $HOME `)
	}
	if err == nil {
		err = installFromDeletedClone()
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Println(err)
	}
	if os.Getenv("UINTLAB_TEST_HOME") == "" {
		_ = os.RemoveAll(scratch)
	}
	os.Exit(status)
}

func in(name ...string) string { return filepath.Join(append([]string{scratch}, name...)...) }

// installFromDeletedClone installs as the README says, and then cuts the network off.
func installFromDeletedClone() error {
	for name, folder := range map[string]string{
		"UINTLAB_HOME": "home", "UINTLAB_CACHE": "cache", "GOBIN": "bin",
		"JUPYTER_DATA_DIR": "jupyter", "JUPYTER_CONFIG_DIR": "config",
	} {
		if err := os.Setenv(name, in(folder)); err != nil {
			return err
		}
	}
	if err := os.CopyFS(in("origin"), uintlab.Source()); err != nil {
		return err
	}
	const script = `set -e
trap 'rm -rf "$1/origin" "$1/clone"' EXIT
cd "$1/origin" && git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -qm sources
git clone -q "file://$1/origin" "$1/clone" && cd "$1/clone" && go install ./cmd/uintlab
cd "$1" && rm -rf origin clone && bin/uintlab install`
	if output, err := exec.Command("sh", "-c", script, "sh", scratch).CombinedOutput(); err != nil {
		return fmt.Errorf("installing: %w\n%s", err, output)
	}
	return cmp.Or(os.Setenv("GOPROXY", "off"), os.Setenv("PIP_NO_INDEX", "1"))
}

// command runs the installed uintlab.
func command(args ...string) (output string, err error) {
	text, err := exec.Command(in("bin", "uintlab"), args...).CombinedOutput()
	return string(text), err
}

func testPython() string { return cmp.Or(os.Getenv("UINTLAB_TEST_PYTHON"), "python3") }

// python runs a script with jupyter_client, jupyter_kernel_test and playwright at hand.
func python(script string, args ...string) *exec.Cmd {
	return exec.Command(testPython(), append([]string{filepath.Join("testdata", script)}, args...)...)
}

// A notebook is a running kernel.
type notebook struct {
	testing.TB
	client   *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

type request struct {
	Do, Code, InterruptAt string
	Input                 string // without any, the cell may not ask
	Expressions           map[string]string
}

type answer struct {
	Status, Stdout, Stderr string
	Text, HTML             string // of the last expression
	Displays               []string
	Ename, Evalue          string
	Traceback, Matches     []string
	Start                  int `json:"cursor_start"`
	Expressions            map[string]struct {
		Status, Evalue string
		Data           map[string]string
	} `json:"user_expressions"`
	Seconds float64 // since the request, or since the interrupt
}

func open(t testing.TB, env ...string) *notebook {
	t.Helper()
	n := &notebook{TB: t, client: python("client.py")}
	n.client.Env, n.client.Stderr = append(os.Environ(), env...), os.Stderr
	requests, err1 := n.client.StdinPipe()
	answers, err2 := n.client.StdoutPipe()
	if err := cmp.Or(err1, err2, n.client.Start()); err != nil {
		t.Fatal(err)
	}
	n.requests, n.answers = requests, json.NewDecoder(answers)
	t.Cleanup(n.shutDown)
	return n
}

func (n *notebook) shutDown() {
	if n.requests.Close() == nil {
		if err := n.client.Wait(); err != nil {
			n.Errorf("the client: %v", err)
		}
	}
}

func (n *notebook) ask(r request) (a answer) {
	n.Helper()
	if err := cmp.Or(json.NewEncoder(n.requests).Encode(r), n.answers.Decode(&a)); err != nil {
		n.Fatalf("%s\nthe client: %v", r.Code, err)
	}
	return a
}

// run executes a cell that must succeed.
func (n *notebook) run(code string) answer {
	n.Helper()
	a := n.ask(request{Do: "execute", Code: code})
	if a.Status != "ok" {
		n.Errorf("%s\nfailed: %s\n%s", code, strings.Join(a.Traceback, "\n"), a.Stderr)
	}
	return a
}

// shows executes a cell whose only output must be its last expression.
func (n *notebook) shows(code, want string) {
	n.Helper()
	if a := n.run(code); a.Status == "ok" && (a.Text != want || a.Stderr != "") {
		n.Errorf("%s\nshows %q and warns %q, want %q", code, a.Text, a.Stderr, want)
	}
}

// fails executes a cell that must fail with all the given words.
func (n *notebook) fails(code string, words ...string) answer {
	n.Helper()
	a := n.ask(request{Do: "execute", Code: code})
	if a.Status != "error" {
		n.Errorf("%s\ndid not fail", code)
	}
	contains(n, strings.Join(a.Traceback, "\n"), words...)
	return a
}

func contains(t testing.TB, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is missing from:\n%.2000s", word, text)
		}
	}
}
