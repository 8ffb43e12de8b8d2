// Package datasets has the data of the UINT and NN4SysBench papers: the
// authors' published files, the benchmark suite, and its generators. It also
// has the files of VNN-COMP that the tests and the speed comparison use.
//
// A published file is named OWNER/REPO/path. It is downloaded from GitHub at a
// pinned commit on first use, checked against a pinned checksum, and kept in
// the cache folder. UINTLAB_MIRROR, a folder or URL laid out by those names,
// stands in for GitHub.
package datasets

import (
	_ "embed" // for the table of files
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/uintlab/uintlab/datasets/internal/download"
	"github.com/uintlab/uintlab/internal/support/files"
)

// File is a published file.
type File struct {
	Name     string // OWNER/REPO/path
	Commit   string // of the repository
	Size     int64  // in bytes; zero if it is not known
	Checksum string // the SHA-256 or, where only that is known, the git blob id
}

//go:embed files.txt
var fileTable string

var allFiles = sync.OnceValue(func() []File {
	var files []File
	var repository, commit, folder string
	for line := range strings.Lines(fileTable) {
		switch fields := strings.Fields(line); {
		case line[0] == '#':
		case line[0] == '@':
			repository, commit = fields[0][1:], fields[1]
		case len(fields) == 1:
			folder = fields[0]
		default:
			size, _ := strconv.ParseInt(fields[1], 10, 64)
			files = append(files, File{path.Join(repository, folder, fields[0]), commit, size, fields[2]})
		}
	}
	return files
})

// Files lists the published files that match any of the patterns, or all of
// them if there is no pattern. A pattern is a run of whole parts of a name, in
// any case, and may use * and ?: "UINT", "Benchmarks/onnx", "aurora*.pb".
func Files(patterns ...string) ([]File, error) {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(allFiles(), func(f File) bool { return f.matches(pattern) }) {
			return nil, fmt.Errorf("no published file matches %q; \"uintlab data list\" names them all", pattern)
		}
	}
	return slices.DeleteFunc(slices.Clone(allFiles()), func(f File) bool {
		return len(patterns) > 0 && !slices.ContainsFunc(patterns, f.matches)
	}), nil
}

func (f File) matches(pattern string) bool {
	pattern = strings.ToLower(strings.Trim(pattern, "/"))
	parts, length := strings.Split(strings.ToLower(f.Name), "/"), strings.Count(pattern, "/")+1
	for i := 0; i+length <= len(parts); i++ {
		if ok, _ := path.Match(pattern, strings.Join(parts[i:i+length], "/")); ok {
			return true
		}
	}
	return false
}

func find(pattern string) (File, error) {
	if i := slices.IndexFunc(allFiles(), func(f File) bool { return f.Name == pattern }); i >= 0 {
		return allFiles()[i], nil // a full name needs no matching
	}
	files, err := Files(pattern)
	if err != nil {
		return File{}, err
	}
	if len(files) > 1 {
		return File{}, fmt.Errorf("%d published files match %q, among them %s and %s", len(files), pattern, files[0].Name, files[1].Name)
	}
	return files[0], nil
}

// Availability says what it takes to have a file.
type Availability string

// The availabilities, from the nearest to the farthest.
const (
	Cached      Availability = "cached"      // it is in the cache
	Mirrored    Availability = "mirrored"    // it is in the mirror folder
	Rebuild     Availability = "rebuild"     // it is generated on first use, from small published files
	Remote      Availability = "remote"      // it must be downloaded
	Unpublished Availability = "unpublished" // only the user can supply it; see [Model]
)

// Availability looks for f on this computer. It reads no content and uses no network.
func (f File) Availability() Availability {
	if cached, err := f.cachePath(); err == nil && f.seemsAt(cached) {
		return Cached
	}
	if folder, ok := mirrorFolder(); ok && f.seemsAt(filepath.Join(folder, f.Name)) {
		return Mirrored
	}
	if _, _, ok := familyOf(f); ok {
		return Rebuild
	}
	return Remote
}

func (f File) seemsAt(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (f.Size == 0 || info.Size() == f.Size)
}

// cachePath follows the layout of a mirror, so that a full cache can serve as one.
func (f File) cachePath() (string, error) {
	cache, err := files.CacheDir()
	return filepath.Join(cache, "published", f.Name), err
}

func (f File) want() download.Want { return download.Want{Size: f.Size, Sum: f.Checksum} }
