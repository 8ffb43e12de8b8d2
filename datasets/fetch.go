package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/uintlab/uintlab/datasets/internal/download"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/progress"
)

const github = "https://raw.githubusercontent.com"

// ErrUnavailable is wrapped by the error for a published file that cannot be had.
var ErrUnavailable = errors.New("cannot be had")

// Path returns the place on this computer of the one published file that
// matches name, as in [Files], and fetches it first if need be.
func Path(name string) (string, error) {
	return fetchNamed(progress.Context(), name)
}

// Fetch returns the path of f in the cache. If f is not there, or is damaged,
// Fetch brings it first. Any number of processes may do so at once.
func (f File) Fetch(ctx context.Context) (string, error) {
	ctx = cmp.Or(ctx, progress.Context())
	if !filepath.IsLocal(f.Name) || strings.Count(f.Name, "/") < 2 {
		return "", fmt.Errorf("%q is not a name of the form OWNER/REPO/path", f.Name)
	}
	dest, err := f.cachePath()
	if err != nil {
		return "", err
	}
	if f.want().Check(dest) == nil {
		return dest, nil
	}
	files.SweepDrafts(filepath.Dir(dest))
	err = f.bring(ctx, dest)
	if failure, ok := errors.AsType[*files.WriteError](err); ok { // the source is not to blame
		return "", fmt.Errorf("%w; UINTLAB_CACHE chooses another folder for the cache", failure)
	} else if err != nil {
		return "", err
	}
	return dest, nil
}

func (f File) bring(ctx context.Context, dest string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if fam, i, ok := familyOf(f); ok && f.Availability() != Mirrored {
		return fam.rebuild(ctx, f, i, dest)
	}
	if folder, ok := mirrorFolder(); ok {
		return f.unavailable("the mirror "+folder, download.Copy(filepath.Join(folder, f.Name), dest, f.want()))
	}
	address, err := f.address()
	if err != nil {
		return err
	}
	err = download.Usual().Get(ctx, address.String(), dest, f.want())
	if ctx.Err() != nil {
		return err
	}
	return f.unavailable(address.Redacted(), err)
}

func (f File) address() (*url.URL, error) {
	base, parts := os.Getenv("UINTLAB_MIRROR"), []string{f.Name}
	if base == "" {
		name := strings.SplitN(f.Name, "/", 3)
		base, parts = github, []string{name[0], name[1], f.Commit, name[2]}
	}
	address, err := url.Parse(base)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("UINTLAB_MIRROR is neither a folder nor an http or https URL")
	}
	return address.JoinPath(parts...), nil
}

func mirrorFolder() (string, bool) {
	mirror := os.Getenv("UINTLAB_MIRROR")
	if address, err := url.Parse(mirror); err == nil && address.Scheme == "file" {
		return address.Path, true
	}
	return mirror, mirror != "" && !strings.Contains(mirror, "://")
}

func (f File) unavailable(source string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%s %w from %s: %w. Run \"uintlab data fetch %s\" where GitHub can be reached and UINTLAB_MIRROR is not set, "+
		"or set UINTLAB_MIRROR to a folder or URL that has it, or switch to a shipped model, such as models.Aurora(), which needs no download",
		f.Name, ErrUnavailable, source, cause, f.Name)
}

func readPublished(ctx context.Context, name string) ([]byte, error) {
	path, err := fetchNamed(ctx, name)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
