package inbox

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/bide-dev/bide/receiver"
)

// SecretVariable holds the signing secrets. Commands do not inherit it.
const SecretVariable = "BIDE_SIGNING_SECRET"

// Handler does one run's work.
type Handler = func(context.Context, receiver.Callback) error

// Command runs argv, without a shell, with the body on its standard input and
// BIDE_RUN_KEY in its environment. A command that is killed, by the timeout or
// otherwise, has reported nothing, so its run counts as interrupted.
func Command(argv []string, timeout time.Duration, stdout, stderr io.Writer) (Handler, error) {
	if _, err := exec.LookPath(argv[0]); err != nil {
		return nil, fmt.Errorf("the command cannot be run (it is a program and its arguments, not a line for a shell): %w", err)
	}
	environment := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, SecretVariable+"=") })
	return func(ctx context.Context, callback receiver.Callback) error {
		ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it took longer than --timeout (%s)", timeout))
		defer cancel()
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(callback.Body), stdout, stderr
		cmd.Env = append(slices.Clip(environment), "BIDE_RUN_KEY="+callback.RunKey)
		cmd.WaitDelay = time.Second // for a background child that keeps the pipes open
		isolate(cmd)

		// Linux ties the command's life to the thread that started it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Run()
		switch state := cmd.ProcessState; {
		case state == nil:
			return err
		case state.Success():
			return nil
		case ctx.Err() != nil:
			return fmt.Errorf("%w: %w", receiver.ErrInterrupted, context.Cause(ctx))
		case !state.Exited():
			return fmt.Errorf("%w: %w", receiver.ErrInterrupted, err)
		}
		return err
	}, nil
}
