package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/terminal"
	"github.com/bide-dev/bide/model"
)

func devCommand() *cli.Command {
	return &cli.Command{
		Name:        "dev",
		Usage:       "Run the scheduler on a laptop or in a test",
		Description: "Data is thrown away unless --data is given, loopback may be called, attempts are printed, and POST /v1/dev/clock moves the clock.",
		Flags: append([]cli.Flag{
			textFlag("data", "", "keep the data in `DIR`"),
			&cli.BoolFlag{Name: "demo", Usage: "also start a receiver, and schedule a few callbacks to it", Sources: variable("demo")},
		}, serverFlags()...),
		Before: onlyFlags,
		Action: runDev,
	}
}

func runDev(ctx context.Context, cmd *cli.Command) error {
	config, err := serverConfig(cmd)
	if err != nil {
		return err
	}
	out := cmd.Root().Writer
	config.Dev = true
	config.AllowDestinations = append(config.AllowDestinations, "127.0.0.0/8", "::1", "localhost")
	config.OnAttempt = func(a model.Attempt) { printDevAttempt(out, a) }
	var show *demo
	if cmd.Bool("demo") {
		if config.NoDispatch {
			return invalidf("--demo shows callbacks arriving, so it cannot go with --no-dispatch")
		}
		show = newDemo(out)
		config.OnAttempt = show.onAttempt
	}
	return runServer(ctx, config, func(s *server.Server) error {
		token := greet(out, s, config.BootstrapKey)
		if show == nil {
			return nil
		}
		if err := show.run(ctx, s.URL, token); ctx.Err() == nil {
			return fmt.Errorf("running the demo: %w", err)
		}
		return nil
	})
}

// greet says how to reach the server, and returns its admin key if that is at hand. It never prints the key.
func greet(out io.Writer, s *server.Server, token string) string {
	fmt.Fprintf(out, "Bide is at %s. To call it:\n\n  export BIDE_API_URL=%[1]s\n", s.URL)
	path, _ := filepath.Abs(filepath.Join(s.Data, server.AdminKeyFile)) // If that fails, so does the read.
	if text, err := os.ReadFile(path); err == nil {
		token = strings.TrimSpace(string(text))
		fmt.Fprintf(out, "  export BIDE_API_KEY=$(cat %s)\n", shellWord(path))
	}
	if token != "" {
		fmt.Fprintf(out, "\nThis link signs you in to the dashboard, once:\n\n  %s\n", s.SignInLink(token))
	}
	fmt.Fprintln(out)
	return token
}

var plainShellWord = regexp.MustCompile(`^[\w./-]+$`)

func shellWord(text string) string {
	if plainShellWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

const devTimeLayout = "15:04:05.000"

func printDevAttempt(out io.Writer, a model.Attempt) {
	answer := ""
	if a.ResponseStatus != nil {
		answer = fmt.Sprint(*a.ResponseStatus)
	} else if a.Error != nil {
		answer = terminal.Safe(*a.Error)
	}
	fmt.Fprintf(out, "%s  %s  attempt %d  %-9s  %s  %d ms\n", a.StartedAt.Local().Format(devTimeLayout), a.Occurrence, a.Number, a.Outcome, answer, a.DurationMs)
}
