// Package download brings a file of known content from a URL or a folder.
// The destination gets the right content or is left alone.
package download

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/progress"
)

// Patience says how hard Get tries.
type Patience struct {
	Attempts int
	Pause    time.Duration // before the second attempt; it doubles for each later one
	Longest  time.Duration // the longest Retry-After that is waited for
	Stall    time.Duration // an attempt ends after this long without a byte
}

// Usual returns the patience for a person who waits.
func Usual() Patience {
	return Patience{Attempts: 4, Pause: 500 * time.Millisecond, Longest: time.Minute, Stall: 20 * time.Second}
}

// Copy brings the file at source to dest.
func Copy(source, dest string, want Want) error {
	file, err := os.Open(source)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("there is no such file")
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return store(file, dest, want)
}

func store(from io.Reader, dest string, want Want) error {
	return files.WriteChecked(dest, func(w io.Writer) error {
		_, err := io.Copy(w, io.LimitReader(from, want.limit()))
		return err
	}, want.Check)
}

// Get brings the file at address to dest, and shows its progress.
func (p Patience) Get(ctx context.Context, address, dest string, want Want) error {
	bar := progress.StartMeter("Downloading "+filepath.Base(dest), os.Stderr)
	defer bar.Done()
	pause := p.Pause
	for attempt := 1; ; attempt++ {
		err := p.attempt(ctx, address, dest, want, bar)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !passing(err):
			return err
		case attempt == p.Attempts:
			return fmt.Errorf("%w, in %d attempts", err, attempt)
		}
		var refused refusal
		if errors.As(err, &refused) && refused.wait > p.Longest {
			return fmt.Errorf("%w, and asks to wait %v", err, refused.wait.Round(time.Second))
		}
		if err := wait(ctx, max(pause, refused.wait), bar); err != nil {
			return err
		}
		pause *= 2
	}
}

func wait(ctx context.Context, pause time.Duration, bar *progress.Meter) error {
	for end := time.Now().Add(pause); time.Now().Before(end); {
		bar.Set(-1, fmt.Sprintf("trying again in %.0f s", time.Until(end).Seconds()))
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Until(end), 250*time.Millisecond)):
		}
	}
	return nil
}

func (p Patience) attempt(ctx context.Context, address, dest string, want Want, bar *progress.Meter) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(p.Stall, func() { cancel(fmt.Errorf("nothing arrived for %v", p.Stall)) })
	defer watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if failure := (*url.Error)(nil); errors.As(err, &failure) {
		return failure.Err // the caller names the address
	} else if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return refusal{response.StatusCode, retryAfter(response.Header.Get("Retry-After"))}
	}
	total, arrived := max(want.Size, response.ContentLength), int64(0)
	return store(watched{response.Body, func(n int) {
		watchdog.Reset(p.Stall)
		if arrived += int64(n); total > 0 {
			bar.Set(float64(arrived)/float64(total), progress.Bytes(arrived)+" of "+progress.Bytes(total))
		} else {
			bar.Set(-1, progress.Bytes(arrived))
		}
	}}, dest, want)
}

type watched struct {
	body io.Reader
	seen func(n int)
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.body.Read(p)
	w.seen(n)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the connection was cut")
	}
	return n, err
}

// A refusal is an answer other than the file.
type refusal struct {
	status int
	wait   time.Duration
}

func (r refusal) Error() string {
	return fmt.Sprintf("the server answers %d %s", r.status, http.StatusText(r.status))
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(header); err == nil {
		return time.Until(when)
	}
	return 0
}

// passing says whether another attempt may go better. A name that does not
// resolve means no network, which the user should hear at once.
func passing(err error) bool {
	var refused refusal
	if errors.As(err, &refused) {
		return refused.status >= 500 || refused.wait > 0 ||
			refused.status == http.StatusTooManyRequests || refused.status == http.StatusRequestTimeout
	}
	return !errors.As(err, new(*net.DNSError)) && !errors.As(err, new(*files.WriteError)) &&
		!errors.As(err, new(*tls.CertificateVerificationError))
}
