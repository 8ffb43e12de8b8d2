package uint

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/strictjson"
)

// AnyResult is a pointer to a result of any kind, such as a *[Result] or a *[Sweep].
type AnyResult interface {
	// String gives the result in a few lines.
	String() string
	card.Result
	ran() Run
}

func (r Run) ran() Run { return r }

// resultFormat is the newest format of a saved result. Within one format, keys are only ever added.
const resultFormat = 1

const resultFile files.Kind = "saved result"

// A savedResult is the object in a file.
type savedResult struct {
	Version int `json:"uintlab"`
	Kind    string
	Result  AnyResult
}

// SaveResult writes all of a result as JSON, for [LoadResult]. It is what json.Marshal gives, laid out in lines.
// It never replaces another kind of UINT Lab's files, such as the description beside a model.
func SaveResult(r AnyResult, path string) error {
	text, err := marshalResult(r)
	if err == nil {
		err = checkCoherent(r)
	}
	if err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	if old, err := files.ReadText(path, resultFile); err == nil {
		if keys, _ := strictjson.Keys([]byte(old)); keys["uintlab"] != nil && keys["result"] == nil {
			return fmt.Errorf("%s is another of UINT Lab's files, such as a description or properties: save the result under another name", path)
		}
	}
	return files.WriteChecked(path, func(w io.Writer) error {
		_, err := w.Write(append(text, '\n'))
		return err
	}, func(draft string) error {
		f, err := files.Open(draft, resultFile)
		if err != nil {
			return fmt.Errorf("saving %s: it could not be loaded again: %w", path, errors.Unwrap(err))
		}
		return f.Close()
	})
}

// LoadResult reads a result that [SaveResult] wrote, in this release or an earlier one. It prints and plots as it did, and
// needs no model. For its fields, assert its type:
//
//	r := uint.Must(uint.LoadResult("radius.json")).(*uint.RadiusResult)
func LoadResult(path string) (AnyResult, error) {
	text, err := files.ReadText(path, resultFile)
	if err != nil {
		return nil, err
	}
	r, err := parseResult([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func isNil(r AnyResult) bool {
	v := reflect.ValueOf(r)
	return r == nil || v.Kind() == reflect.Pointer && v.IsNil()
}

var errNilResult = errors.New("the result is nil")

func marshalResult(r AnyResult) ([]byte, error) {
	if isNil(r) {
		return nil, errNilResult
	}
	for kind, blank := range resultKinds() {
		if reflect.TypeOf(blank) == reflect.TypeOf(r) {
			return strictjson.Marshal(savedResult{resultFormat, kind, r}, storedWords())
		}
	}
	return nil, fmt.Errorf("a %T is none of UINT Lab's results", r)
}

// unmarshalResult leaves its result as it was if it fails.
func unmarshalResult(text []byte, into AnyResult) error {
	if isNil(into) {
		return errNilResult
	} else if string(text) == "null" {
		return nil
	}
	r, err := parseResult(text)
	if err != nil {
		return err
	} else if reflect.TypeOf(r) != reflect.TypeOf(into) {
		return fmt.Errorf("the JSON holds a %T, and not a %T", r, into)
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(r).Elem())
	return nil
}

func parseResult(text []byte) (AnyResult, error) {
	const damaged, newer = "the saved result is damaged: %w", "upgrade UINT Lab to load it"
	keys, err := strictjson.Keys(text)
	if err != nil {
		return nil, fmt.Errorf(damaged, err)
	}
	version, _ := strconv.ParseFloat(string(keys["uintlab"]), 64)
	kind, _ := strconv.Unquote(string(keys["kind"]))
	saved := savedResult{Result: resultKinds()[kind]}
	switch {
	case keys["uintlab"] == nil || keys["result"] == nil && (keys["kind"] == nil || keys["sha256"] != nil): // as in the answer of a command
		return nil, errors.New(`this is no saved result: one that SaveResult wrote has the keys "uintlab", "kind" and "result"`)
	case version > resultFormat:
		return nil, fmt.Errorf("a newer release saved this result, in format %v, and this one reads up to %d: %s", version, resultFormat, newer)
	case version != resultFormat || kind == "":
		return nil, fmt.Errorf(damaged, errors.New(`its "uintlab" is no format, or its "kind" is no name`))
	case saved.Result == nil:
		return nil, fmt.Errorf("this release has no result of the kind %.40q: if a newer one saved it, %s", kind, newer)
	}
	err = strictjson.Unmarshal(text, &saved, storedWords())
	if errors.Is(err, strictjson.ErrUnknownKey) {
		return nil, fmt.Errorf("%w. The result is damaged, or a newer release saved it: then %s", err, newer)
	} else if err == nil {
		err = checkCoherent(saved.Result)
	}
	if err != nil {
		return nil, fmt.Errorf(damaged, err)
	}
	return saved.Result, nil
}

// checkCoherent refuses a result that cannot describe itself, as when a witness is shorter than the list of features.
func checkCoherent(r AnyResult) error {
	if engine.Guard(func() error { r.Summary(); return nil }) != nil {
		return errors.New("its parts do not fit together")
	}
	return nil
}
