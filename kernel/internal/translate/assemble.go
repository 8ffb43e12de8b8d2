package translate

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/kernel/internal/cellrun"
)

const runName = "run__0"

// Main is the function that runs a Program.
const Main = "func main() { " + runName + "() }"

// assemble checks the items as one program, and adds the function that runs it.
func (d *draft) assemble() (*Program, []CompileError) {
	clear(d.dormant)
	c, err := d.check(d.next.items, func(c *checked, err types.Error) bool {
		return c.itemAt(err.Pos) != nil || !err.Soft
	})
	if err != nil {
		return nil, syntaxError(err)
	}
	for _, decl := range c.file.Decls { // only now do the cell's functions see its variables
		if it := c.itemAt(decl.Pos()); it != nil && it.fresh {
			d.findGuards(c, decl)
		}
	}
	if errs := d.explain(c.errors); errs != nil {
		return nil, errs
	}
	p := &Program{next: d.next, notes: d.notes}
	_, testing := d.cell.Magic("%test")
	for _, it := range ofKind(c.items, function) {
		if name := it.names[0]; testing && it.fresh && name != "TestMain" && (strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "Benchmark")) {
			p.Tests = append(p.Tests, name)
		}
	}
	files, needed := d.toLoad(c.items, d.reached(c, testing))
	p.links = d.toLink(c.items, files)
	if typ, ok := d.unfinishedType(); ok {
		p.unfinished = &item{kind: variable, names: []string{cellrun.Unfinished}, text: "var " + cellrun.Unfinished + " " + typ, leftover: true}
	}
	run := d.runFunction(c.items, files, needed, p.links)
	if testing { // the tests' own main takes the place of GoNB's
		run += "func init() { " + runName + "() }\n"
	}
	p.Source, _ = d.join(slices.DeleteFunc(c.items, func(it item) bool { return it.kind == link }), run)
	return p, nil
}

// reached returns the package-level names that the cell can get to.
func (d *draft) reached(c *checked, testing bool) map[string]bool {
	uses := map[string][]string{}
	for name, object := range c.Uses {
		it := c.itemAt(name.Pos())
		// What the statements read of a variable that they declare again is known from the first check.
		if it != nil && object.Parent() == c.pkg.Scope() && (it.names[0] != bodyName || !d.declared[name.Name]) {
			for _, user := range it.names {
				uses[user] = append(uses[user], name.Name)
			}
		}
	}
	var queue []string
	for _, it := range c.items {
		if it.kind == entry || it.kind == method || it.kind == initializer || testing && it.kind == function {
			queue = append(queue, it.names...)
		}
		uses[it.names[0]] = append(uses[it.names[0]], it.group.Linked...)
	}
	for _, e := range d.earlier {
		queue = append(queue, e.group.Linked...)
	}
	reached := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]], queue = true, append(queue, uses[queue[0]]...)
		}
	}
	return reached
}

// toLoad returns the variables to load by their file, and those that must load.
// With a variable come the others in its file, which may share memory with it.
func (d *draft) toLoad(items []item, reached map[string]bool) (files map[string]string, needed []string) {
	files = map[string]string{}
	kept := slices.DeleteFunc(ofKind(items, variable), func(it item) bool { return it.fresh })
	for name, e := range d.earlier {
		if e.read || reached[name] && e.as == name {
			files[e.group.File] += fmt.Sprintf("%q: &%s, ", name, e.as)
		}
		if e.read {
			needed = append(needed, name)
		}
	}
	for _, it := range kept {
		if reached[it.names[0]] {
			files[it.group.File] += ""
			needed = append(needed, it.names[0])
		}
	}
	for _, it := range kept {
		if _, ok := files[it.group.File]; ok {
			files[it.group.File] += fmt.Sprintf("%q: &%[1]s, ", it.names[0])
		}
	}
	return files, needed
}

// toLink returns the links of the program's own code and of the variables that
// it loads. Leaving out the rest keeps the linker as quick as in the first cell.
func (d *draft) toLink(items []item, files map[string]string) (links []string) {
	users := slices.Clone(items)
	for _, e := range d.earlier {
		users = append(users, e.item)
	}
	needed := map[string]bool{}
	for _, it := range users {
		if _, loaded := files[it.group.File]; loaded || it.kind != variable {
			for _, expr := range it.needs {
				needed[expr] = true
			}
		}
	}
	for _, it := range items {
		if it.link != "" && (it.kind != link || needed[it.link]) {
			links = append(links, it.link)
		}
	}
	slices.Sort(links)
	return slices.Compact(links)
}

func (d *draft) runFunction(items []item, files map[string]string, needed, links []string) string {
	runtime, keep := d.Packages.alias(cellrunPath), d.Packages.alias(snapshotPath)
	var out strings.Builder
	fmt.Fprintf(&out, "//line %s:1\nfunc %s() { %s.Run(%[3]s.Program{\nDir: %q,\n", FileName, runName, runtime, d.values)
	fmt.Fprintf(&out, "Needed: %#v,\nLoad: map[string]%s.Variables{\n", needed, keep)
	for _, file := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&out, "%q: {%s},\n", file, files[file])
	}
	fmt.Fprintf(&out, "},\nDefine: %s.Variables{\n", keep)
	for _, it := range ofKind(items, variable) {
		if it.fresh {
			fmt.Fprintf(&out, "%q: &%[1]s,\n", it.names[0])
		}
	}
	fmt.Fprintf(&out, "},\nLinked: %s.Linked{\n", keep)
	for _, expr := range links {
		fmt.Fprintf(&out, "%q: %[1]s,\n", expr)
	}
	out.WriteString("},\nWhyNil: map[string]string{\n")
	for _, it := range items {
		if it.whyNil != "" {
			fmt.Fprintf(&out, "%q: %q,\n", it.names[0], it.whyNil)
		}
	}
	fmt.Fprintf(&out, "},\nNew: %#v,\nShows: %q,\n", d.newVariables(items), d.shown)
	if typ, ok := d.unfinishedType(); ok {
		fmt.Fprintf(&out, "Unfinished: new(%s),\n", typ)
	}
	if isResult(d.shows) {
		out.WriteString("IsResult: true,\n")
	} else if d.shows != nil && !isPlain(d.shows) {
		fmt.Fprintf(&out, "Render: %s.Render,\n", d.Packages.alias(vizPath))
	}
	fmt.Fprintf(&out, "Body: func() { %s() },\n})}\n", strings.Join(d.steps(items), "(); "))
	return out.String()
}

// steps lists the functions that make up the cell. As in Go, the variables
// are set before init runs, and init before main.
func (d *draft) steps(items []item) []string {
	steps := []string{bodyName}
	for _, it := range ofKind(items, initializer) {
		if it.fresh {
			steps = append(steps, it.names[0])
		} else {
			steps = slices.Insert(steps, slices.Index(steps, bodyName), it.names[0])
		}
	}
	if _, ok := d.cell.Magic("%%", "%main", "%exec"); ok {
		steps = append(steps, d.Packages.alias("flag")+".Parse")
	} else if _, ok := d.cell.Magic("%args"); ok && d.next.find(mainName) < 0 && len(ofKind(items, flagVariable)) > 0 {
		steps = slices.Insert(steps, 0, d.Packages.alias("flag")+".Parse")
	}
	if d.next.find(mainName) >= 0 {
		steps = append(steps, mainName)
	}
	return steps
}

// isResult reports whether a type is a pointer to one of the results of package uint.
func isResult(t types.Type) bool {
	pointer, ok := t.(*types.Pointer)
	if !ok {
		return false
	}
	named, ok := pointer.Elem().(*types.Named)
	if !ok || named.Obj().Pkg() == nil || named.Obj().Pkg().Path() != module+"/uint" {
		return false
	}
	return types.AssignableTo(t, named.Obj().Pkg().Scope().Lookup("AnyResult").Type())
}

// isPlain reports whether values of a type can only be printed, so that the
// program need not link the plots.
func isPlain(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return true
	case *types.Named:
		pkg := t.Obj().Pkg()
		return pkg == nil || pkg.Path() != "main" && isStandard(pkg.Path()) && !types.IsInterface(t)
	case interface{ Elem() types.Type }:
		return isPlain(t.Elem())
	}
	return false
}
