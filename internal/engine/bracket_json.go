package engine

import (
	"errors"

	"github.com/uintlab/uintlab/internal/support/strictjson"
)

// MarshalJSON writes an infinite end as a string, which encoding/json would refuse.
func (b Bracket) MarshalJSON() ([]byte, error) { return strictjson.Marshal(b, nil) }

// UnmarshalJSON reads what MarshalJSON writes.
func (b *Bracket) UnmarshalJSON(text []byte) error {
	if b == nil {
		return errors.New("the bracket is nil")
	} else if string(text) == "null" {
		return nil
	}
	return strictjson.Unmarshal(text, b, nil)
}
