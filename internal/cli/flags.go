package cli

import (
	"context"
	"net"
	"strings"
	"time"
	"unicode"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/duration"
	"github.com/bide-dev/bide/internal/server"
)

// variable names a flag's BIDE_* variable.
func variable(flag string) cli.ValueSourceChain {
	return cli.EnvVars("BIDE_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_")))
}

func textFlag(name, value, usage string) cli.Flag {
	return &cli.StringFlag{Name: name, Value: value, Usage: usage, Sources: variable(name)}
}

func dataFlag() cli.Flag { return textFlag("data", server.DefaultData, "the data folder, `DIR`") }

func databaseFlag() cli.Flag {
	return textFlag("database", "", "use the PostgreSQL at `URL` instead of the embedded store")
}

func switchFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, Aliases: aliases, HideDefault: true}
}

// valueFlag refuses an empty value, which is what an unset shell variable gives, and would widen a filter.
func valueFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Aliases: aliases, OnlyOnce: true, Action: func(_ context.Context, _ *cli.Command, value string) error {
		if value == "" {
			return invalidf("--%s is empty: give it a value, or leave it out", name)
		}
		return nil
	}}
}

func jsonFlag() cli.Flag { return switchFlag("json", "print JSON, for scripts") }

func yesFlag() cli.Flag { return switchFlag("yes", "go ahead without asking", "y") }

// lengthOfTime reads a positive flag such as 30d, or one under a second such as 500ms.
func lengthOfTime(cmd *cli.Command, flag string) (time.Duration, error) {
	if d, err := time.ParseDuration(cmd.String(flag)); err == nil && d > 0 {
		return d, nil
	}
	if !strings.ContainsFunc(cmd.String(flag), unicode.IsLetter) {
		return 0, invalidf("--%s needs a unit, such as 30d, 12h or 90s", flag)
	}
	seconds, err := duration.Seconds(cmd.String(flag))
	if err != nil {
		return 0, invalidf("--%s %w", flag, err)
	}
	if seconds == 0 {
		return 0, invalidf("--%s must be more than zero", flag)
	}
	return time.Duration(seconds) * time.Second, nil
}

// listenAddress refuses an empty address, which would listen on every interface.
func listenAddress(cmd *cli.Command) (string, error) {
	address := cmd.String("listen")
	if _, _, err := net.SplitHostPort(address); err != nil {
		return "", invalidf("--listen must be a host and a port, such as %s", server.DefaultListen)
	}
	return address, nil
}
