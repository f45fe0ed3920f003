package cli

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"
)

// localCommands are those that run on this machine, rather than call one operation of a server.
func localCommands() []*cli.Command {
	return []*cli.Command{serveCommand(), devCommand(), inboxCommand(), backupCommand(), restoreCommand(), copyCommand(), mcpCommand(), versionCommand()}
}

// onlyFlags refuses arguments. It does not repeat them, since one may be a database URL.
func onlyFlags(ctx context.Context, cmd *cli.Command) (context.Context, error) {
	if cmd.Args().Present() {
		return ctx, invalidf("`%s` takes only flags; see --help", cmd.FullName())
	}
	return ctx, nil
}

var errDatabaseAsFolder = invalidf("--data is a folder; give a PostgreSQL URL with --database")

// looksLikeDatabase catches a connection string given as a folder, whose password messages would then show.
func looksLikeDatabase(folder string) bool {
	return strings.Contains(folder, "://") || strings.Contains(folder, "password=") ||
		strings.HasPrefix(folder, "postgres:") || strings.HasPrefix(folder, "postgresql:")
}
