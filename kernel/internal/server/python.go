package server

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/uintlab/uintlab/kernel/internal/translate"
)

// GoNB runs this, as it has the folder and the environment that %cd and %env have set. It takes no notice of an exit status.
const pythonScript = `%%%%sh
PYTHONPATH=$PWD${PYTHONPATH:+:$PYTHONPATH} "${UINTLAB_PYTHON:-python3}" -u %s </dev/null
echo $? >%s`

// runPython runs a %%python cell as a script of its own.
func (e *execution) runPython(magic translate.Magic, number int) *problem {
	before, code, _ := strings.Cut(e.options.Code, magic.Text)
	if strings.TrimSpace(before) != "" || magic.Args != "" {
		return plainProblem("Error", "%%python must be alone on the cell's first line; %env UINTLAB_PYTHON chooses the interpreter")
	}
	script, statusFile := filepath.Join(e.folder.path, fmt.Sprintf("cell-%d.py", number)), filepath.Join(e.folder.path, "status")
	defer func() { _, _ = os.Remove(script), os.Remove(statusFile) }()
	if err := os.WriteFile(script, []byte(before+code), 0o600); err != nil { // its lines keep their numbers
		return plainProblem("Error", err.Error())
	}
	if problem := e.delegate(fmt.Sprintf(pythonScript, shellQuote(script), shellQuote(statusFile))); problem != nil {
		return problem
	}
	status, err := os.ReadFile(statusFile)
	switch status := strings.TrimSpace(string(status)); {
	case err != nil:
		return plainProblem("Error", err.Error())
	case status == "127":
		return plainProblem("Error", "Python was not found: put python3 on Jupyter's PATH, or name one with %env UINTLAB_PYTHON")
	case status != "0":
		return plainProblem("Error", "Python ended with exit status "+status)
	}
	return nil
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
