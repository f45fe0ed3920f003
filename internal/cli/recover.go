package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/server"
)

func recoverKeyCommand() *cli.Command {
	return &cli.Command{
		Name:  "recover",
		Usage: "Issue an operator key straight from the store",
		Description: "For when every admin key is lost. Only the token goes to standard output.\n" +
			"The server may keep running.",
		Flags:  []cli.Flag{dataFlag(), databaseFlag()},
		Before: onlyFlags,
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if looksLikeDatabase(cmd.String("data")) {
				return errDatabaseAsFolder
			}
			token, err := server.RecoverKey(ctx, server.Location{Data: cmd.String("data"), Database: cmd.String("database")})
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.Root().ErrWriter, "Issued an operator key named \"recovered\". Its token is shown only this once:")
			_, err = fmt.Fprintln(cmd.Root().Writer, token)
			return err
		},
	}
}
