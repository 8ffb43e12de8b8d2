package files

import "context"

// Await returns what read does, or ctx's error as soon as ctx ends. Nothing can
// interrupt the opening of a stalled pipe, so read is then left to finish in the background.
// A panic in read goes on in the caller.
func Await[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	var result T
	var err error
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }()
		result, err = read()
	}()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case fault := <-ended:
		if fault != nil {
			panic(fault)
		}
		return result, err
	}
}
