package cli

import (
	"context"
	"errors"
	"log/slog"
	"runtime"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/duration"
	"github.com/bide-dev/bide/internal/server"
)

// serverFlags are those that `bide serve` and `bide dev` share.
func serverFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("listen", server.DefaultListen, "serve on `ADDR`"),
		textFlag("allow-destinations", "", "call these too, besides public HTTPS: a `LIST` of ranges, host names, *.suffix or private"),
		textFlag("public-url", "", "the `URL` at which receivers reach this server to acknowledge long work"),
		textFlag("proxy", "", "send callbacks through the proxy at `URL`"),
		textFlag("retention", duration.Format(int(server.DefaultRetention.Seconds())), "keep finished work for this `DURATION`"),
		&cli.BoolFlag{Name: "no-dispatch", Usage: "serve the API, but send and remove nothing", Sources: variable("no-dispatch")},
		&cli.IntFlag{Name: "max-in-flight", Usage: "have at most `N` callbacks on the wire", DefaultText: "8192", Sources: variable("max-in-flight")},
		textFlag("tls-cert", "", "serve HTTPS with the certificate in `FILE`"),
		textFlag("tls-key", "", "and its key in `FILE`"),
		textFlag("metrics-listen", "", "serve /metrics without a key on `ADDR`"),
		textFlag("log-level", "info", "log from `LEVEL` up: debug, info, warn or error"),
		textFlag("log-format", "text", "log in this `FORMAT`: text or json"),
	}
}

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "Run the scheduler",
		Description: "Secrets come from variables, or from the files that their _FILE forms name:\n" +
			"BIDE_MASTER_KEY encrypts signing secrets; without it the embedded store generates DIR/master.key.\n" +
			"BIDE_BOOTSTRAP_KEY is the first admin key; without it the first start writes DIR/admin.key.",
		Flags:  append([]cli.Flag{dataFlag(), databaseFlag()}, serverFlags()...),
		Before: onlyFlags,
		Action: func(ctx context.Context, cmd *cli.Command) error {
			config, err := serverConfig(cmd)
			if err != nil {
				return err
			}
			if config.Data == "" {
				return invalidf("--data must name a folder")
			}
			config.Database = cmd.String("database")
			defer runtime.KeepAlive(roomForGarbage(config))
			return runServer(ctx, config, func(s *server.Server) error {
				config.Log.Info("listening", "url", s.URL, "version", server.BuildVersion(), "dispatch", !config.NoDispatch)
				return nil
			})
		},
	}
}

// roomForGarbage keeps a live heap of a few megabytes from being collected all the time. Memory
// that is never touched makes a fixed amount of room, where GOGC would multiply a large heap too.
func roomForGarbage(config server.Config) []byte {
	if config.Database != "" {
		return make([]byte, 24<<20) // Most of it is the driver's.
	}
	return make([]byte, 4<<20)
}

// runServer runs a server until ctx ends, and calls started once it listens.
func runServer(ctx context.Context, config server.Config, started func(*server.Server) error) error {
	slog.SetDefault(config.Log) // For libraries, and for the store as it gives up.
	s, err := server.Start(ctx, config)
	if errors.Is(err, context.Canceled) {
		return nil // It was told to stop before it had started.
	}
	if err != nil {
		return err
	}
	if err = started(s); err == nil {
		<-ctx.Done()
		config.Log.Info("stopping; attempts in flight have up to 25 s")
	}
	return errors.Join(err, s.Stop())
}

func serverConfig(cmd *cli.Command) (server.Config, error) {
	config := server.Config{
		Location: server.Location{Data: cmd.String("data")}, MetricsListen: cmd.String("metrics-listen"),
		AllowDestinations: []string{cmd.String("allow-destinations")}, PublicURL: cmd.String("public-url"), Proxy: cmd.String("proxy"),
		NoDispatch: cmd.Bool("no-dispatch"), MaxInFlight: cmd.Int("max-in-flight"),
		TLSCert: cmd.String("tls-cert"), TLSKey: cmd.String("tls-key"),
	}
	if looksLikeDatabase(config.Data) {
		return config, errDatabaseAsFolder
	}
	if config.MaxInFlight < 0 {
		return config, invalidf("--max-in-flight must not be negative")
	}
	var listenErr, retentionErr, logErr, masterErr, bootstrapErr error
	config.Listen, listenErr = listenAddress(cmd)
	config.Retention, retentionErr = lengthOfTime(cmd, "retention")
	config.Log, logErr = newLogger(cmd)
	config.MasterKey, masterErr = secretVariable("BIDE_MASTER_KEY")
	config.BootstrapKey, bootstrapErr = secretVariable("BIDE_BOOTSTRAP_KEY")
	return config, errors.Join(listenErr, retentionErr, logErr, masterErr, bootstrapErr)
}

func newLogger(cmd *cli.Command) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(cmd.String("log-level"))) != nil {
		return nil, invalidf("--log-level must be debug, info, warn or error")
	}
	options := &slog.HandlerOptions{Level: level}
	switch cmd.String("log-format") {
	case "text":
		return slog.New(slog.NewTextHandler(cmd.Root().ErrWriter, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(cmd.Root().ErrWriter, options)), nil
	}
	return nil, invalidf("--log-format must be text or json")
}
