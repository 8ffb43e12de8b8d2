package server

import (
	"strings"

	"github.com/uintlab/uintlab/kernel/internal/translate"
)

// isGo tells Go from the cells of another language.
func isGo(c *translate.Cell) bool {
	_, ok := c.Magic("%%bash", "%%sh", "%%script", "%%writefile", "%%gx", "%%python")
	return !ok
}

// runMagics runs the magics that come before the cell's Go. The server answers
// those about the notebook's values and declarations, and GoNB the rest.
func (e *execution) runMagics(c *translate.Cell) *problem {
	prompt := "" // a magic that applies to the next shell command
	for _, m := range c.Magics {
		switch m.Name {
		case "%%", "%main", "%exec", "%args", "%test", "%capture": // see programMagics
		case "%wasm": // passing it on would make GoNB build the next cell for the browser
			return plainProblem("Error", "%wasm does not work: GoNB looks for a file that Go no longer has")
		case "%with_inputs", "%with_password":
			prompt = m.Text + "\n"
		case "%autoget", "%noautoget":
			e.notebook.Packages.AutoGet = m.Name == "%autoget"
		case "%ls", "%list":
			e.print("stdout", e.notebook.List())
		case "%rm", "%remove":
			for _, name := range strings.Fields(m.Args) {
				if !e.notebook.Remove(name) {
					e.print("stderr", name+" is not defined\n")
				}
			}
		case "%reset":
			if problem := e.reset(m.Args); problem != nil {
				return problem
			}
		default:
			e.notebook.Packages.Forget()
			if problem := e.delegate(prompt + m.Text); problem != nil {
				return problem
			}
			switch m.Name {
			case "!":
				prompt = ""
			case "%env", "%cd", "%goflags", "%track", "%untrack":
				e.settings = append(e.settings, m.Text)
			}
		}
	}
	return nil
}

func (e *execution) reset(what string) *problem {
	if what != "" && what != "go.mod" {
		return plainProblem("Error", `%reset takes nothing, or "go.mod"`)
	}
	if what == "" {
		e.notebook.Reset()
		e.print("stdout", "All values and declarations are forgotten.\n")
	}
	e.notebook.Packages.Forget()
	if err := translate.WriteModule(e.module, e.inst.Library()); err != nil {
		return plainProblem("Error", err.Error())
	}
	return nil
}

// programMagics returns the magics that say how GoNB is to run the program.
func programMagics(c *translate.Cell, program *translate.Program) (lines string) {
	for _, m := range c.Magics {
		switch m.Name {
		case "%%", "%main", "%args":
			lines += "%args " + m.Args + "\n"
		case "%exec":
			_, args, _ := strings.Cut(m.Args, " ")
			lines += "%args " + args + "\n"
		case "%capture":
			lines = m.Text + "\n" + lines // if it fails, the others must not linger in GoNB
		case "%test":
			lines += m.Text
			if m.Args == "" && len(program.Tests) > 0 { // as in GoNB, the cell's own tests
				only := "^(" + strings.Join(program.Tests, "|") + ")$"
				lines += " -test.v -test.run=" + only + " -test.bench=" + only
			}
			lines += "\n"
		}
	}
	return lines
}
