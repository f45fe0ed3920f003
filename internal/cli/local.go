package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/store/sqlite"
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

// looksLikeDatabase catches a connection string given as a folder, whose password messages would then show.
func looksLikeDatabase(folder string) bool {
	return strings.Contains(folder, "://") || strings.Contains(folder, "password=") ||
		strings.HasPrefix(folder, "postgres:") || strings.HasPrefix(folder, "postgresql:")
}

// needsStop rewords the lock's refusal for a command to which another folder is no answer.
func needsStop(err error) error {
	if errors.Is(err, sqlite.ErrInUse) {
		return errors.New("a running Bide is using the data folder; stop the server, and run this again")
	}
	return err
}
