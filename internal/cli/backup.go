package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/server"
)

func backupCommand() *cli.Command {
	return &cli.Command{
		Name:        "backup",
		Usage:       "Write the embedded store to one file, even while it is in use",
		Description: "The file holds the master key if Bide generated it, so keep it secret. Back PostgreSQL up with pg_dump.",
		ArgsUsage:   "FILE",
		Flags:       []cli.Flag{dataFlag()},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			dir, file, err := folderAndBackup(cmd)
			if err != nil {
				return err
			}
			hasKey, err := server.Backup(ctx, dir, file)
			if err != nil {
				return err
			}
			note := "It has no master key: to start from it you will need this server's BIDE_MASTER_KEY."
			if hasKey {
				note = "It holds the master key, so keep it secret."
			}
			_, err = fmt.Fprintf(cmd.Root().Writer, "Wrote %s.\n%s\n", file, note)
			return err
		},
	}
}

func restoreCommand() *cli.Command {
	return &cli.Command{
		Name:        "restore",
		Usage:       "Make a data folder from a backup",
		Description: "The folder must be new or empty.",
		ArgsUsage:   "FILE",
		Flags:       []cli.Flag{dataFlag()},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			dir, file, err := folderAndBackup(cmd)
			if err != nil {
				return err
			}
			hasKey, err := server.Restore(ctx, dir, file)
			if err != nil {
				return err
			}
			out := cmd.Root().Writer
			fmt.Fprintf(out, "Restored %s into %s. The API keys in it still work.\n", file, dir)
			if !hasKey {
				fmt.Fprintln(out, "The backup has no master key: set BIDE_MASTER_KEY to the one that its server had.")
			}
			_, err = fmt.Fprintf(out, "Callbacks that have come due since the backup go out at the next start, some of them again. To look first:\n\n"+
				"  bide serve --data %s --no-dispatch\n", shellWord(dir))
			return err
		},
	}
}

func folderAndBackup(cmd *cli.Command) (dir, file string, err error) {
	dir, file = cmd.String("data"), cmd.Args().First()
	switch {
	// With BIDE_DATABASE set, the default folder is not where the installation is.
	case looksLikeDatabase(dir) || (os.Getenv("BIDE_DATABASE") != "" && !cmd.IsSet("data")):
		err = invalidf("this is for the embedded store, whose folder --data names; on PostgreSQL use pg_dump and pg_restore")
	case dir == "" || file == "" || file == "-" || looksLikeDatabase(file) || cmd.Args().Len() > 1:
		err = invalidf("give a folder and one file: %s --data DIR FILE", cmd.FullName())
	}
	return dir, file, err
}
