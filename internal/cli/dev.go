package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/server"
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
	config.OnAttempt = func(a model.Attempt) { printAttempt(out, a) }
	return runServer(ctx, config, func(s *server.Server) error {
		token := config.BootstrapKey
		fmt.Fprintf(out, "Bide is at %s. To call it:\n\n  export BIDE_API_URL=%[1]s\n", s.URL)
		path := filepath.Join(s.Data, server.AdminKeyFile)
		if text, err := os.ReadFile(path); err == nil {
			token = strings.TrimSpace(string(text))
			fmt.Fprintf(out, "  export BIDE_API_KEY=$(cat '%s')\n", strings.ReplaceAll(path, "'", `'\''`))
		}
		fmt.Fprintln(out)
		if cmd.Bool("demo") {
			return runDemo(ctx, out, s.URL, token)
		}
		return nil
	})
}

func printAttempt(out io.Writer, a model.Attempt) {
	answer := ""
	if a.ResponseStatus != nil {
		answer = fmt.Sprint(*a.ResponseStatus)
	} else if a.Error != nil {
		answer = *a.Error
	}
	fmt.Fprintf(out, "%s  %s  attempt %d  %-9s  %s  %d ms\n", a.StartedAt.Local().Format("15:04:05.000"), a.Occurrence, a.Number, a.Outcome, answer, a.DurationMs)
}

func runDemo(context.Context, io.Writer, string, string) error { return nil }
