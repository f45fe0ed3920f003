package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/inbox"
	"github.com/bide-dev/bide/receiver"
	"github.com/bide-dev/bide/signature"
)

func inboxCommand() *cli.Command {
	return &cli.Command{
		Name:     "inbox",
		Usage:    "Receive callbacks for a program in any language: verify, store, and run each once",
		Commands: []*cli.Command{inboxServeCommand(), inboxListCommand(), inboxRetryCommand()},
	}
}

func inboxDataFlag() cli.Flag {
	return textFlag("data", "bide-inbox", "keep the inbox in `DIR`")
}

func inboxServeCommand() *cli.Command {
	firstArgument := 1
	return &cli.Command{
		Name:      "serve",
		Usage:     "Take callbacks, and hand each to a command or a URL",
		ArgsUsage: "(--forward URL | -- COMMAND...)",
		Description: "The signing secret comes from " + inbox.SecretVariable + " or --signing-secret-file; separate several with commas.\n" +
			"The command gets the body on standard input and BIDE_RUN_KEY in its environment. Exit 0 is success.",
		StopOnNthArg: &firstArgument,
		Flags: []cli.Flag{
			inboxDataFlag(),
			textFlag("listen", "127.0.0.1:7421", "listen on `ADDR`"),
			textFlag("forward", "", "post each body to `URL` instead of running a command"),
			&cli.BoolFlag{Name: "idempotent", Usage: "repeat work that was cut off, rather than park it", Sources: variable("idempotent")},
			textFlag("timeout", "15m", "cut work off after this `DURATION`"),
			&cli.IntFlag{Name: "concurrency", Value: 8, Usage: "do at most `N` runs at once", Sources: variable("concurrency")},
			&cli.IntFlag{Name: "max-attempts", Value: 10, Usage: "park a run after `N` failures", Sources: variable("max-attempts")},
			textFlag("signing-secret-file", "", "read signing secrets from `FILE`"),
			textFlag("signature-header", signature.Header, "read the signature from the header `NAME`"),
			textFlag("id-path", "", "take another sender's events, whose id is at this dotted `PATH`"),
		},
		Action: serveInbox,
	}
}

func serveInbox(ctx context.Context, cmd *cli.Command) (err error) {
	config := receiver.Config{
		Idempotent:      cmd.Bool("idempotent"),
		SignatureHeader: cmd.String("signature-header"),
		IDPath:          cmd.String("id-path"),
		Concurrency:     cmd.Int("concurrency"),
		MaxAttempts:     cmd.Int("max-attempts"),
		Logger:          slog.New(slog.NewTextHandler(cmd.Root().ErrWriter, nil)),
	}
	timeout, err := lengthOfTime(cmd, "timeout")
	switch target := cmd.String("forward"); {
	case err != nil:
	case config.Concurrency <= 0 || config.MaxAttempts <= 0:
		err = invalidf("--concurrency and --max-attempts must be more than zero")
	case (target != "") == cmd.Args().Present():
		err = invalidf("say what does the work with exactly one of --forward URL and -- COMMAND")
	case target != "":
		config.Handle, err = inbox.Forward(target, timeout)
	default:
		config.Handle, err = inbox.Command(cmd.Args().Slice(), timeout, cmd.Root().Writer, cmd.Root().ErrWriter)
	}
	if err != nil {
		return exitError{exitInvalid, err}
	}
	if config.Secrets, err = signingSecrets(cmd.String("signing-secret-file")); err != nil {
		return err
	}
	address, err := listenAddress(cmd)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	work := append([]string{cmd.String("forward")}, cmd.Args().Slice()...)
	return inbox.Serve(ctx, listener, cmd.String("data"), work, config)
}

func inboxListCommand() *cli.Command {
	return &cli.Command{
		Name:  "list",
		Usage: "Show the inbox's runs",
		Flags: []cli.Flag{
			inboxDataFlag(),
			&cli.StringSliceFlag{Name: "state", Usage: "only runs in this `STATE`: pending, running, succeeded, failed or interrupted", Sources: variable("state")},
			&cli.BoolFlag{Name: "json", Usage: "print JSON", Sources: variable("json")},
		},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if cmd.Args().Present() {
				return invalidf("list takes no arguments: choose runs with --state")
			}
			var states []receiver.State
			for _, state := range cmd.StringSlice("state") {
				states = append(states, receiver.State(strings.ToLower(strings.TrimSpace(state))))
			}
			return inbox.List(ctx, cmd.Root().Writer, cmd.String("data"), states, cmd.Bool("json"))
		},
	}
}

func inboxRetryCommand() *cli.Command {
	return &cli.Command{
		Name:      "retry",
		Usage:     "Run failed or interrupted runs again",
		ArgsUsage: "RUN...",
		Flags:     []cli.Flag{inboxDataFlag()},
		Action: func(ctx context.Context, cmd *cli.Command) (err error) {
			if !cmd.Args().Present() {
				return invalidf("name the run to retry, as `bide inbox list` shows it")
			}
			for _, key := range cmd.Args().Slice() {
				err = errors.Join(err, inbox.Retry(ctx, cmd.Root().Writer, cmd.String("data"), key))
			}
			return err
		},
	}
}
