//go:build jupyter

package kernel

import (
	"encoding/json"
	"html"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

const notebookFolder = "../notebooks"

// A page is an executed notebook.
type page struct {
	opening    string // the source of its first cell
	text, html string // all its outputs
}

// lines is text in a notebook file, which is a string or a list of them.
type lines string

func (l *lines) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) != nil {
		return json.Unmarshal(data, (*string)(l))
	}
	*l = lines(strings.Join(list, ""))
	return nil
}

type storedCell struct {
	Type    string `json:"cell_type"`
	Count   *int   `json:"execution_count"`
	Source  lines
	Outputs []struct {
		Type string `json:"output_type"`
		Name string
		Text lines
		Data struct {
			Text lines `json:"text/plain"`
			HTML lines `json:"text/html"`
		}
	}
}

// readPage fails the test unless the notebook is small, and ran from start to end without a warning.
func readPage(t *testing.T, file string) (p page) {
	t.Helper()
	var stored struct{ Cells []storedCell }
	source := read(t, file)
	if err := json.Unmarshal([]byte(source), &stored); err != nil || len(stored.Cells) == 0 || len(source) > 1e6 {
		t.Fatalf("%s: %d cells in %d bytes, error %v", file, len(stored.Cells), len(source), err)
	}
	p.opening = string(stored.Cells[0].Source)
	for i, c := range stored.Cells {
		if c.Type == "code" && c.Count == nil {
			t.Errorf("%s: cell %d was not executed", file, i+1)
		}
		for _, o := range c.Outputs {
			if o.Type == "error" || o.Name == "stderr" {
				t.Errorf("%s: cell %d fails or warns: %s", file, i+1, o.Text)
			}
			p.text += string(o.Text+o.Data.Text) + "\n"
			p.html += string(o.Data.HTML)
		}
	}
	// Whether a narrow bracket closes may differ between runs.
	return page{p.opening, strings.ReplaceAll(p.text, "≈", ""), strings.ReplaceAll(p.html, "≈", "")}
}

// executed has the notebooks that have been run, so that each is run once.
var executed = map[string]page{}

// pages returns a notebook as it runs now, and as it is committed. One that does
// not say that it needs published files is run without any.
func pages(t *testing.T, name string) []page {
	t.Helper()
	file := filepath.Join(notebookFolder, name)
	committed := readPage(t, file)
	if _, done := executed[name]; !done {
		mirror, cache := os.Getenv("UINTLAB_MIRROR"), os.Getenv("UINTLAB_CACHE")
		if strings.Contains(committed.opening, "needs published files") {
			testenv.Published(t)
		} else {
			t.Setenv("UINTLAB_MIRROR", t.TempDir())
			t.Setenv("UINTLAB_CACHE", t.TempDir())
		}
		out := t.TempDir()
		mustRun(t, "run", file, "--out", out)
		t.Setenv("UINTLAB_MIRROR", mirror)
		t.Setenv("UINTLAB_CACHE", cache)
		executed[name] = readPage(t, filepath.Join(out, path.Base(name)))
	}
	return []page{executed[name], committed}
}

var (
	tableRow  = regexp.MustCompile(`<tr.*?</tr>`)
	tableCell = regexp.MustCompile(`<t[hd].*?</t[hd]>`)
	markup    = regexp.MustCompile(`<b .*?</b>&nbsp;|<.*?>`) // the first is a verdict's sign
)

// table returns the rows of the table with this title, each by column name.
func (p page) table(t *testing.T, title string) (rows []map[string]string) {
	t.Helper()
	_, rest, _ := strings.Cut(p.html, ">"+html.EscapeString(title)+"</div><table")
	body, _, _ := strings.Cut(rest, "</table>")
	var columns []string
	for _, line := range tableRow.FindAllString(body, -1) {
		cells := tableCell.FindAllString(line, -1)
		for i, cell := range cells {
			cells[i] = html.UnescapeString(markup.ReplaceAllString(cell, ""))
		}
		if columns == nil {
			columns = cells
			continue
		}
		row := map[string]string{}
		for i, cell := range cells {
			row[columns[i]] = cell
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		t.Fatalf("no table %q has any rows", title)
	}
	return rows
}

func TestEveryNotebook(t *testing.T) {
	machinePath := regexp.MustCompile(`(^|[\s"(])/(home|root|tmp|var|Users)/\S*`)
	err := fs.WalkDir(os.DirFS(notebookFolder), ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".ipynb" && !strings.Contains(name, ".ipynb_checkpoints") {
			t.Run(name, func(t *testing.T) {
				for _, p := range pages(t, name) {
					contains(t, p.text, "What this ran on", "processor", "seed")
					if found := machinePath.FindString(p.text); found != "" {
						t.Errorf("it shows the path %s", found)
					}
				}
			})
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestMissingPublishedFilesGetOneMessage(t *testing.T) {
	t.Setenv("UINTLAB_CACHE", t.TempDir())
	t.Setenv("UINTLAB_MIRROR", t.TempDir())
	output, err := command("run", filepath.Join(notebookFolder, "01-aurora.ipynb"), "--out", t.TempDir())
	if err == nil || strings.Count(output, "cannot be had") != 1 {
		t.Errorf("error %v after:\n%s", err, output)
	}
	contains(t, output, "UINTLAB_MIRROR", "shipped")
}
