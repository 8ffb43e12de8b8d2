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

	"github.com/cenkalti/backoff/v5"

	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/progress"
)

// Retries says how often, and how soon, Get tries again.
type Retries struct {
	Attempts uint
	Pause    time.Duration // before the second attempt; it doubles for each later one
	Longest  time.Duration // the longest Retry-After that is waited for
	Stall    time.Duration // an attempt ends after this long without a byte
}

// Usual returns the retries that suit a person who is waiting.
func Usual() Retries {
	return Retries{Attempts: 4, Pause: 500 * time.Millisecond, Longest: time.Minute, Stall: 20 * time.Second}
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
func (r Retries) Get(ctx context.Context, address, dest string, want Want) error {
	bar := progress.StartMeter("Downloading "+filepath.Base(dest), os.Stderr)
	defer bar.Done()
	attempts := uint(0)
	attempt := func() (none struct{}, err error) {
		attempts++
		err = r.attempt(ctx, address, dest, want, bar)
		if isPermanent(err) {
			return none, backoff.Permanent(err)
		}
		return none, err
	}
	_, err := backoff.Retry(ctx, attempt, backoff.WithMaxTries(r.Attempts), backoff.WithMaxElapsedTime(0),
		backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: r.Pause, Multiplier: 2, MaxInterval: r.Longest}),
		backoff.WithNotify(func(_ error, pause time.Duration) {
			bar.Show(-1, fmt.Sprint("trying again in ", pause.Round(time.Second/10)))
		}))
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case err != nil && attempts == r.Attempts:
		return fmt.Errorf("%w, in %d attempts", err, attempts)
	}
	return err
}

// isPermanent reports whether another attempt would fail in the same way. A name that does not
// resolve means no network, which the user should hear at once.
func isPermanent(err error) bool {
	return errors.As(err, new(*net.DNSError)) || errors.As(err, new(*files.WriteError)) || errors.As(err, new(*tls.CertificateVerificationError))
}

func (r Retries) attempt(ctx context.Context, address, dest string, want Want, bar *progress.Meter) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(r.Stall, func() { cancel(fmt.Errorf("nothing arrived for %v", r.Stall)) })
	defer watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // the caller names the address
	} else if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return r.refusal(response)
	}
	total, arrived := max(want.Size, response.ContentLength), int64(0)
	return store(watched{response.Body, func(n int) {
		watchdog.Reset(r.Stall)
		arrived += int64(n)
		if total > 0 {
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

// refusal explains an answer other than the file, and tells package backoff whether and when to try again.
func (r Retries) refusal(response *http.Response) error {
	status, wait := response.StatusCode, retryAfter(response.Header.Get("Retry-After"))
	err := fmt.Errorf("the server answers %d %s", status, http.StatusText(status))
	switch {
	case wait > r.Longest:
		return backoff.Permanent(fmt.Errorf("%w, and asks to wait %v", err, wait.Round(time.Second)))
	case wait > 0:
		return fmt.Errorf("%w (%w)", err, &backoff.RetryAfterError{Duration: wait})
	case status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		return err
	}
	return backoff.Permanent(err)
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
