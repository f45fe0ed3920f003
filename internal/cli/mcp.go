package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/mcp"
)

func mcpCommand() *cli.Command {
	return &cli.Command{
		Name:        "mcp",
		Usage:       "Give an agent a server's tools, over MCP on standard input and output",
		Description: "The agent gets only the tools in the key's scopes. No tool returns a secret or manages keys.",
		Flags:       connectionFlags(),
		Before:      onlyFlags,
		Action: func(ctx context.Context, cmd *cli.Command) error {
			baseURL, first, err := connection(cmd)
			if err != nil {
				return err
			}
			return mcp.Bridge(ctx, baseURL, func() string {
				if _, fresh, err := connection(cmd); err == nil {
					return fresh
				}
				return first // Its file may have been a pipe.
			})
		},
	}
}
