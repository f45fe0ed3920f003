package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/terminal"
)

func copyCommand() *cli.Command {
	return &cli.Command{
		Name:        "copy",
		Usage:       "Move a stopped installation to another store",
		Description: "Ids, API keys and signing secrets stay as they are. The destination must be empty, and the source is left in place.",
		Flags: []cli.Flag{
			textFlag("from", "", "read the data folder or PostgreSQL at `DIR|URL`"),
			textFlag("to", "", "write to the data folder or PostgreSQL at `DIR|URL`"),
		},
		Before: onlyFlags,
		Action: runCopy,
	}
}

func runCopy(ctx context.Context, cmd *cli.Command) error {
	from, to := server.ParseLocation(strings.TrimSpace(cmd.String("from"))), server.ParseLocation(strings.TrimSpace(cmd.String("to")))
	switch {
	case from == server.Location{} || to == server.Location{}:
		return invalidf("give --from and --to, each a data folder or a PostgreSQL URL")
	case looksLikeDatabase(from.Data) || looksLikeDatabase(to.Data):
		return invalidf("write a database as a URL: postgres://user:password@host:5432/name")
	case from == to || sameFolder(from.Data, to.Data):
		return invalidf("--from and --to are the same; copy into a new folder or database")
	}
	var bar terminal.Bar
	var shown int64
	copied, err := server.Copy(ctx, from, to, func(done, total int64) {
		if shown == 0 {
			bar = terminal.NewBar(cmd.Root().ErrWriter, "Copying rows", int(total))
		}
		bar.Add(int(done - shown))
		shown = done
	})
	if bar.Clear(); err != nil {
		return err
	}
	out := cmd.Root().Writer
	fmt.Fprintf(out, "Copied %s to %s. Both have these rows:\n\n", placeName(from), placeName(to))
	var rows [][]string
	for _, count := range copied.Counts {
		rows = append(rows, []string{"", count.Table, strconv.FormatInt(count.Rows, 10)})
	}
	if err := terminal.Table(out, rows); err != nil {
		return err
	}
	adviseOnMasterKey(out, from, to, copied.HasKey)
	_, err = fmt.Fprintln(out, "Start only the copy from now on: two would each send every callback.")
	return err
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// placeName shows no part of a URL, which has more than one place for a password.
func placeName(l server.Location) string {
	if l.Database != "" {
		return "PostgreSQL"
	}
	return l.Data
}

func adviseOnMasterKey(out io.Writer, from, to server.Location, hasKey bool) {
	path := filepath.Join(from.Data, server.MasterKeyFile)
	switch {
	case !hasKey:
		fmt.Fprintln(out, "\nThe copy needs the same BIDE_MASTER_KEY as its source.")
	case to.Database != "":
		fmt.Fprintf(out, "\nOn PostgreSQL, every node needs the master key in a variable:\n\n  export BIDE_MASTER_KEY=$(cat %s)\n\n", shellWord(path))
	default:
		fmt.Fprintln(out, "\nThe master key went along.")
	}
}
