package bench

import (
	"fmt"
	"os"
	"slices"
)

// Merge joins files of results into out, in the order of the list, and returns
// the rows and the instances that no file has. An instance that several files
// have keeps the verdict that says most. Verdicts that contradict are an error.
// Rows that the list does not have come last.
func Merge(listPath string, paths []string, out string) (rows []Row, missing []Instance, err error) {
	if _, err := readRows(listPath); err == nil {
		return nil, nil, fmt.Errorf("%s holds results: name the list of instances first", listPath)
	}
	list, err := ReadList(listPath)
	if err != nil {
		return nil, nil, err
	}
	if _, err := readRows(out); err != nil && !os.IsNotExist(err) {
		return nil, nil, err // out is something else, and is not written over
	}
	distinct, place, err := bestRows(paths)
	if err != nil {
		return nil, nil, err
	}
	listed := map[filePair]bool{}
	for _, in := range list {
		listed[in.filePair()] = true
		if i, ok := place[in.filePair()]; ok {
			rows = append(rows, distinct[i])
		} else {
			missing = append(missing, in)
		}
	}
	rows = append(rows, slices.DeleteFunc(distinct, func(r Row) bool { return listed[r.filePair] })...)
	return rows, missing, saveRows(out, rows)
}

// bestRows returns, for each instance that the files have, the row whose verdict says most, and its place among those rows.
func bestRows(paths []string) (best []Row, place map[filePair]int, err error) {
	place, source := map[filePair]int{}, map[filePair]string{}
	for _, path := range paths {
		part, err := readRows(path)
		if err != nil {
			return nil, nil, err
		}
		for _, r := range part {
			i, seen := place[r.filePair]
			switch {
			case !seen:
				place[r.filePair], source[r.filePair], best = len(best), path, append(best, r)
			case best[i].Verdict == Sat && r.Verdict == Unsat || best[i].Verdict == Unsat && r.Verdict == Sat:
				return nil, nil, fmt.Errorf("%s with %s is %s in %s, but %s in %s", r.filePair[0], r.filePair[1], best[i].Verdict, source[r.filePair], r.Verdict, path)
			case slices.Index(verdicts, r.Verdict) < slices.Index(verdicts, best[i].Verdict):
				best[i], source[r.filePair] = r, path
			}
		}
	}
	return best, place, nil
}
