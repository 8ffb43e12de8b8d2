package cellrun

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/uintlab/uintlab/internal/support/notebook"
	"github.com/uintlab/uintlab/kernel/internal/snapshot"
)

// A panel of sliders outlives its cell as a folder with the cell's program and the panel's subject.
// For each move the server runs that program, with the sliders' values as its input.
const (
	PanelProgram  = "program"
	PanelVariable = "UINTLAB_PANEL" // names the folder, and makes the program answer in place of running its cell
	panelSubject  = "subject"
)

func (p Program) keepPanel(subject notebook.Subject) (dir string, err error) {
	if dir, err = os.MkdirTemp(filepath.Dir(p.Dir), "panel-"); err != nil {
		return "", err
	}
	groups, refused, err := snapshot.Save(dir, snapshot.Variables{panelSubject: &subject}, p.Linked)
	if err != nil {
		return "", err
	} else if len(refused) > 0 {
		return "", fmt.Errorf("the sliders cannot outlive the cell, since an argument holds %s", refused[panelSubject])
	}
	program, err := os.Executable()
	return dir, cmp.Or(err, os.Rename(groups[0].File, filepath.Join(dir, panelSubject)), os.Link(program, filepath.Join(dir, PanelProgram)))
}

// answerPanel writes the card for the values on standard input, and ends the process.
func (p Program) answerPanel(dir string) {
	var subject notebook.Subject
	var values []float64
	var card notebook.Card
	_, err := snapshot.Load(filepath.Join(dir, panelSubject), snapshot.Variables{panelSubject: &subject}, p.Linked)
	if err = cmp.Or(err, json.NewDecoder(os.Stdin).Decode(&values)); err == nil {
		card, err = subject.At(values)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	_ = json.NewEncoder(os.Stdout).Encode(card) // the server has gone if this fails
	os.Exit(0)
}
