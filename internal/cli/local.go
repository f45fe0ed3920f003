package cli

import "github.com/urfave/cli/v3"

// localCommands are those that run on this machine, rather than call one operation of a server.
func localCommands() []*cli.Command {
	return []*cli.Command{serveCommand(), devCommand(), inboxCommand()}
}
