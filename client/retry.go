package client

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/bide-dev/bide/model"
)

// Rather than hang for longer, a call fails and leaves the choice to its caller.
const longestWait = time.Minute

type backOff struct {
	retries int
	first   time.Duration
}

// run calls try until it succeeds, fails in a way that again declines, or has no retries left.
func (b backOff) run(ctx context.Context, again func(error) bool, try func() (retryAfter time.Duration, err error)) error {
	for n := 0; ; n++ {
		asked, err := try()
		if err == nil || !again(err) || n >= b.retries || asked > longestWait {
			return err
		}
		half := b.first << min(n, 5) / 2
		select {
		case <-time.After(asked + half + rand.N(half+1)):
		case <-ctx.Done():
			if errors.Is(err, ctx.Err()) {
				return err
			}
			return fmt.Errorf("%w, after %w", ctx.Err(), err)
		}
	}
}

// turnedAway holds only for a request that surely was not carried out.
func turnedAway(err error) bool { return Code(err) == model.RateLimited }

func passing(err error) bool {
	return turnedAway(err) || Code(err) == model.ServiceUnavailable || errors.Is(err, ErrNoAnswer)
}

// untilUncontended repeats a read and a conditional write while others keep getting in between.
func untilUncontended[T any](ctx context.Context, readAndWrite func() (*T, error)) (out *T, err error) {
	conflict := func(err error) bool { return Code(err) == model.VersionConflict }
	err = backOff{retries: 20, first: 10 * time.Millisecond}.run(ctx, conflict, func() (_ time.Duration, err error) {
		out, err = readAndWrite()
		return 0, err
	})
	return out, err
}
