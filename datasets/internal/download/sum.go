package download

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
)

// Want describes the only content that is accepted.
type Want struct {
	Size int64  // zero if it is not known
	Sum  string // in hexadecimal: a SHA-256, or a git blob id
}

var errContent = errors.New("the content is not the pinned one")

// Check returns nil if the file at path has the wanted content.
func (w Want) Check(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if w.Size != 0 && info.Size() != w.Size {
		return fmt.Errorf("%w: it has %d bytes, not %d", errContent, info.Size(), w.Size)
	}
	kind, digest := "SHA-256", sha256.New()
	if len(w.Sum) == 2*sha1.Size {
		kind, digest = "git blob id", sha1.New()
		fmt.Fprintf(digest, "blob %d\x00", info.Size())
	}
	if _, err := io.Copy(digest, file); err != nil {
		return err
	}
	if got := hex.EncodeToString(digest.Sum(nil)); got != w.Sum {
		return fmt.Errorf("%w: its %s is %.12s…, not %.12s…", errContent, kind, got, w.Sum)
	}
	return nil
}

// limit is the most bytes worth reading: one too many shows a wrong size.
func (w Want) limit() int64 {
	if w.Size == 0 {
		return 1 << 30
	}
	return w.Size + 1
}
