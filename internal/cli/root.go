// Package cli holds the commands of the bide program.
package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"
)

// Run runs the command line args, which start with the program's name, and returns the exit status.
func Run(ctx context.Context, args []string) int {
	if err := rootCommand().Run(ctx, args); err != nil {
		fmt.Fprintln(os.Stderr, "bide:", err)
		return 1
	}
	return 0
}

func rootCommand() *cli.Command {
	return &cli.Command{
		Name:     "bide",
		Usage:    "Call a URL later, once or on a schedule",
		Commands: localCommands(),
	}
}
