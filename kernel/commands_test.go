//go:build jupyter

package kernel

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/support/about"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

func mustRun(t testing.TB, args ...string) string {
	t.Helper()
	output, err := command(args...)
	if err != nil {
		t.Fatalf("uintlab %q: %v\n%s", args, err, output)
	}
	return output
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// writeNotebook tags the first cell as the parameters.
func writeNotebook(t *testing.T, sources ...string) string {
	t.Helper()
	var cells []map[string]any
	for _, source := range sources {
		cells = append(cells, map[string]any{"cell_type": "code", "source": source, "metadata": map[string]any{}, "outputs": []any{}, "execution_count": nil})
	}
	cells[0]["metadata"] = map[string]any{"tags": []string{"parameters"}}
	path := filepath.Join(t.TempDir(), "my notes.ipynb")
	text, err := json.Marshal(map[string]any{"cells": cells, "metadata": map[string]any{}, "nbformat": 4, "nbformat_minor": 4})
	if err := cmp.Or(err, os.WriteFile(path, text, 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRunTakesParametersAndExportsAPage(t *testing.T) {
	out := t.TempDir()
	path := writeNotebook(t, "seed, rate := 1, 0.5\nvar name = \"a\"\nlimit := time.Minute\nlabel := \"\"\nsizes := []int{}",
		`fmt.Println(seed+1, rate/2, name, limit, label, sizes)`)
	mustRun(t, "run", path, "-p", "seed", "-7", "-p", "rate", "3", "--out", out, "-r", "name", "007", "-p", "limit", "1.5s",
		"-y", "{sizes: [4, 2], seed: 99}", "-p", "label", `x"); panic("y`, "--html")
	contains(t, read(t, out, "my notes.ipynb"), "injected-parameters", `-6 1.5 007 1.5s x\"); panic(\"y [4 2]`)
	contains(t, read(t, out, "my notes.html"), "<html", "-6 1.5 007 1.5s")
}

func TestParametersFollowTheirDefaultsTypes(t *testing.T) {
	out := t.TempDir()
	path := writeNotebook(t, "limit, brief := time.Minute, time.Minute\nrate, count, name, exact := 0.5, 1, ``, false\nepsilons, names := []float64{}, []string{}",
		`fmt.Println(limit, brief, rate, count, name, exact, epsilons, names, other)`)
	mustRun(t, "run", path, "--out", out, "-p", "brief", "201e-2", "-p", "epsilons", "[1, 2e-1]",
		"-y", "{limit: 30, rate: 1e-3, count: 1e3, name: 007, exact: yes, names: [no, 5m], other: 1m30s}")
	contains(t, read(t, out, "my notes.ipynb"), "30s 2.01s 0.001 1000 007 true [1 0.2] [no 5m] 1m30s")
	output, err := command("run", path, "--out", out, "-p", "count", "1.5")
	if err == nil || !strings.Contains(output, "the parameter count: '1.5' is no int") {
		t.Errorf("error %v after:\n%s", err, output)
	}
}

func TestRunFailsWithItsCell(t *testing.T) {
	out := t.TempDir()
	output, err := command("run", writeNotebook(t, "1", `errors.New("out of cheese")`, `"un" + "reached"`), "--out", out)
	if saved := read(t, out, "my notes.ipynb"); err == nil || strings.Contains(saved, "unreached") {
		t.Errorf("error %v, and it saved %s", err, saved)
	}
	contains(t, output, "my notes.ipynb: cell 2 failed: out of cheese")
}

func TestQuickstart(t *testing.T) {
	t.Setenv("UINTLAB_CACHE", t.TempDir())
	t.Setenv("UINTLAB_MIRROR", t.TempDir())
	out, source := t.TempDir(), filepath.Join("..", "notebooks", "00-quickstart.ipynb")
	mustRun(t, "run", source, "--out", out)
	for _, text := range []string{read(t, out, "00-quickstart.ipynb"), read(t, source)} {
		verdicts := regexp.MustCompile(`(?m)^ *"(holds|violated|unknown|unfinished):`).FindAllStringSubmatch(text, -1)
		var got []string
		for _, verdict := range verdicts {
			got = append(got, verdict[1])
		}
		if strings.Join(got, " ") != "holds violated violated" || len(text) > 1e6 || strings.Contains(text, `"stderr"`) {
			t.Errorf("verdicts %q in %d bytes, or a warning", got, len(text))
		}
		if pictures := strings.Count(text, "data:image/"); pictures < 4 {
			t.Errorf("only %d pictures", pictures)
		}
		contains(t, text, "in the file's number types", "linear pieces", "trained by UINT Lab")
	}
	if fetched, _ := os.ReadDir(os.Getenv("UINTLAB_CACHE")); len(fetched) > 0 {
		t.Errorf("the quickstart fetched %v", fetched)
	}
}

// startLab returns the address that `uintlab lab` prints.
func startLab(t *testing.T, dir string) string {
	lab := exec.Command(in("bin", "uintlab"), "lab", "--dir", dir, "--no-browser", "--port", "18888")
	// Lab is not to look for news or updates. It serves under a path, as it does behind JupyterHub.
	// Jupyter would expand the $HOME in the name of the installation's own folder, and miss the file.
	config := t.TempDir()
	settings := filepath.Join(config, "jupyter_server_config.json")
	lab.Env = append(os.Environ(), "JUPYTER_CONFIG_DIR="+config)
	quiet := `{"ServerApp": {"base_url": "/user/ada/"},
		"LabApp": {"news_url": null, "check_for_updates_class": "jupyterlab.NeverCheckForUpdate", "extension_manager": "readonly"}}`
	log, err := lab.StderrPipe()
	if err := cmp.Or(err, os.WriteFile(settings, []byte(quiet), 0o644), lab.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cmp.Or(lab.Process.Signal(syscall.SIGTERM), lab.Wait()); err != nil {
			t.Errorf("stopping the lab: %v", err)
		}
	})
	defer time.AfterFunc(2*time.Minute, func() { _ = log.Close() }).Stop()
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if address := regexp.MustCompile(`http://127\.0\.0\.1:\d+/user/ada/lab\?token=\w{20,}`).FindString(lines.Text()); address != "" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return address
		}
	}
	t.Fatal("the lab printed no address on loopback with a token")
	return ""
}

func TestLabInABrowser(t *testing.T) {
	if _, err := exec.LookPath("chromium"); err != nil {
		testenv.Skip(t, "needs chromium on PATH")
	}
	dir := t.TempDir()
	address := startLab(t, dir)
	contains(t, read(t, dir, "00-quickstart.ipynb"), "uint.Verify")
	contains(t, read(t, dir, "workshop", "1-testing.ipynb")+read(t, dir, "workshop", "README.md"), "lesson.Check", "Teaching")
	pictures := cmp.Or(os.Getenv("UINTLAB_TEST_PICTURES"), t.TempDir())
	if output, err := python("browser.py", strings.Replace(address, "?", "?reset&", 1), pictures).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	root, _, _ := strings.Cut(address, "/lab")
	response, err := http.Get(root + "/api/contents")
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusForbidden {
		t.Errorf("without the token: %v, %v", response, err)
	}
}

// An archive of the same version must know the installation from the clone as its own.
func TestReleaseArchive(t *testing.T) {
	dir, target := t.TempDir(), runtime.GOOS+"/"+runtime.GOARCH
	const script = `../scripts/release.sh "$3" "$1" "$2" && cd "$1" && tar xzf uintlab-*.tar.gz && uintlab-*/uintlab install && uintlab-*/uintlab doctor`
	output, err := exec.Command("sh", "-c", script, "sh", dir, target, about.Version()).CombinedOutput()
	if err != nil || strings.Contains(string(output), "building the kernel") {
		t.Errorf("%v\n%s", err, output)
	}
	contains(t, read(t, dir, "SHA256SUMS"), "uintlab-"+about.Version()+"-"+runtime.GOOS)
}

func TestDoctorNamesWhatInstallMends(t *testing.T) {
	if err := os.RemoveAll(in("jupyter", "kernels", "uintlab")); err != nil {
		t.Fatal(err)
	}
	output, err := command("doctor")
	if err == nil || strings.Count(output, "missing") != 1 {
		t.Errorf("error %v after:\n%s", err, output)
	}
	contains(t, output, "missing  kernel", "run `uintlab install`")
	if output := mustRun(t, "install"); strings.Contains(output, "...") {
		t.Errorf("install made more than was missing:\n%s", output)
	}
	mustRun(t, "doctor")
}

// BenchmarkInstall times a set-up that finds everything in place.
func BenchmarkInstall(b *testing.B) {
	for b.Loop() {
		mustRun(b, "install")
	}
}
