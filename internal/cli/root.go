// Package cli holds the commands of the bide program.
package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/server"
)

// Run runs the command line args, which start with the program's name, and returns the exit status.
func Run(ctx context.Context, args []string) int {
	root := rootCommand()
	err := root.Run(ctx, args)
	if err == nil {
		return 0
	}
	reportError(os.Stderr, err, root.Metadata[jsonErrors] == true)
	return exitStatus(err)
}

// jsonErrors is set in the root's metadata once a command has seen --json.
const jsonErrors = "jsonErrors"

func rootCommand() *cli.Command {
	root := &cli.Command{
		Name:    "bide",
		Usage:   "Call a URL later, once or on a schedule",
		Version: server.BuildVersion(),
		Description: "Start a server with `bide dev`. Then, in another terminal:\n\n" +
			"  bide schedules create --in 30s --url http://localhost:3000/hook --data '{\"order\":17}'\n" +
			"  bide tail\n\n" +
			"For a server elsewhere, set BIDE_API_URL and BIDE_API_KEY.",
		Metadata:                        map[string]any{},
		EnableShellCompletion:           true,
		ConfigureShellCompletionCommand: func(c *cli.Command) { c.Hidden = false },
		ExitErrHandler:                  func(context.Context, *cli.Command, error) {},
	}
	add := func(category string, commands ...*cli.Command) {
		for _, c := range commands {
			c.Category, root.Commands = category, append(root.Commands, c)
		}
	}
	add("On this machine", localCommands()...)
	add("Resources", resourceCommands()...)
	add("Workflows", tailCommand(), applyCommand(), exportCommand(), importCommand())
	keys := root.Command("keys")
	keys.Commands = append(keys.Commands, recoverKeyCommand())
	explainSlips(root)
	return root
}

// explainSlips answers a mistyped command or flag in a line, rather than with a page of help.
func explainSlips(cmd *cli.Command) {
	cmd.OnUsageError = func(_ context.Context, cmd *cli.Command, err error, _ bool) error {
		if name, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); ok {
			if strings.Contains(name, "api-key") {
				return invalidf("the key is never a flag, where other users could see it: set BIDE_API_KEY or BIDE_API_KEY_FILE")
			}
			if len(cmd.Commands) > 0 {
				return invalidf("`%s` has no flag --%s. Flags go after the whole command, as in `bide schedules list --json`", cmd.FullName(), name)
			}
			return invalidf("`%s` has no flag --%s.%s See --help", cmd.FullName(), name, perhaps(name, cli.SuggestFlag(cmd.Flags, name, false)))
		}
		return invalidf("%w. See `%s --help`", err, cmd.FullName())
	}
	if len(cmd.Commands) > 0 && cmd.Action == nil {
		cmd.Action = func(_ context.Context, cmd *cli.Command) error {
			switch name := cmd.Args().First(); {
			case name != "":
				return invalidf("`%s` has no command %q.%s See --help", cmd.FullName(), name, perhaps(name, cli.SuggestCommand(cmd.Commands, name)))
			case cmd == cmd.Root():
				return cli.ShowRootCommandHelp(cmd)
			}
			return cli.ShowSubcommandHelp(cmd)
		}
	}
	for _, sub := range cmd.Commands {
		explainSlips(sub)
	}
}

// perhaps offers the nearest name if it starts as the typed one does: the library suggests one however far off.
func perhaps(typed, suggestion string) string {
	if !strings.HasPrefix(strings.TrimLeft(suggestion, "-"), typed[:min(len(typed), 2)]) {
		return ""
	}
	return fmt.Sprintf(" Did you mean %s?", suggestion)
}
