// Bide calls a URL later, once or on a schedule, and keeps calling until it answers.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/bide-dev/bide/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, os.Args))
}
