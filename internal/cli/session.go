package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/urfave/cli/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/terminal"
)

// session is one run of a command that talks to a server.
type session struct {
	*cli.Command
	api             *client.Client
	baseURL, apiKey string
	// out gets results; notes gets what is only for the person watching.
	out, notes io.Writer
	// now is the time by the clock of `bide dev`, which may have been moved, or else by this machine's.
	now func() time.Time
}

// remote completes a command that talks to a server, and takes from least to most arguments.
func remote(cmd *cli.Command, least, most int, run func(context.Context, *session) error) *cli.Command {
	cmd.Flags = append(cmd.Flags, connectionFlags()...)
	cmd.DisableSliceFlagSeparator, cmd.HideHelpCommand = true, true
	cmd.Action = func(ctx context.Context, cmd *cli.Command) (err error) {
		s := &session{Command: cmd, out: cmd.Root().Writer, notes: cmd.Root().ErrWriter}
		cmd.Root().Metadata[jsonErrors] = cmd.Bool("json")
		switch n := cmd.NArg(); {
		case n < least:
			return invalidf("an argument is missing: %s %s", cmd.FullName(), cmd.ArgsUsage)
		case n > most:
			return invalidf("`%s` did not expect the argument %q. Put quotes around a value with spaces, and see --help", cmd.FullName(), cmd.Args().Get(most))
		}
		if s.baseURL, s.apiKey, err = connection(cmd); err != nil && (cmd.Metadata[keyless] != true || !errors.Is(err, errNoKey)) {
			return err
		}
		s.api = client.New(client.Config{BaseURL: s.baseURL, APIKey: s.apiKey, MaxRetries: 3})
		s.now = sync.OnceValue(func() time.Time {
			if clock, err := s.api.Clock.Read(ctx); err == nil {
				return clock.Now.Local()
			}
			return time.Now()
		})
		return run(ctx, s)
	}
	return cmd
}

// keyless is set in the metadata of a command that needs no API key.
const keyless = "keyless"

func (s *session) notef(format string, args ...any) {
	fmt.Fprintln(s.notes, terminal.Safe(fmt.Sprintf(format, args...)))
}

// confirm asks before a change to many things. Without a terminal, only --yes can answer.
func (s *session) confirm(ctx context.Context, change string) error {
	switch in := s.Root().Reader; {
	case s.Bool("yes"):
		return nil
	case !terminal.Is(in):
		return invalidf("this would %s. Add --yes to go ahead", change)
	case !terminal.Ask(ctx, in, s.notes, "This will "+change+". Go ahead?"):
		return exitf(exitFailed, "nothing was changed")
	}
	return nil
}

// withText hands over a file, or standard input for -, as UTF-8.
func (s *session) withText(path string, use func(io.Reader) error) error {
	in := s.Root().Reader
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return exitError{exitInvalid, err}
		}
		defer file.Close()
		in = file
	}
	return use(transform.NewReader(in, toUTF8()))
}

func toUTF8() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// readText reads all of a file that may be up to limit bytes long.
func (s *session) readText(path string, limit int) (text []byte, err error) {
	err = s.withText(path, func(in io.Reader) error {
		if text, err = io.ReadAll(io.LimitReader(in, int64(limit)+1)); len(text) > limit {
			return invalidf("%s is larger than %d MiB", path, limit>>20)
		}
		return err
	})
	return text, err
}

func countOf(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
