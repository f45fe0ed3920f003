package commands_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/internal/vault"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/signature"
)

// installation is a server with a generated master key, and one callback to come.
type installation struct {
	*servertest.Server
	sink               *servertest.Sink
	secret, occurrence string
}

func install(t *testing.T) installation {
	s, sink := servertest.Start(t, func(c *server.Config) { c.MasterKey = "" }), servertest.NewSink(t)
	made := servertest.Must[model.EndpointSecret](s, "POST /v1/endpoints", model.EndpointInput{URL: sink.URL})
	planned := servertest.Must[model.ScheduleResult](s, "POST /v1/schedules", model.ScheduleInput{Trigger: model.Trigger{DelaySeconds: new(3600)}, Endpoint: made.Endpoint.ID})
	return installation{s, sink, made.SigningSecret, planned.Occurrence.ID}
}

// deliversFrom starts on another folder, and wants the same occurrence signed with the same secret.
func (i installation) deliversFrom(t *testing.T, dir string) {
	t.Helper()
	i.Config.Data = dir
	i.Restart()
	i.Advance(time.Hour)
	got := i.sink.Wait(1)[0]
	stamp := must(strconv.ParseInt(got.Header.Get(signature.StandardTimestampHeader), 10, 64))
	if want := must(signature.NewSigner(i.secret)).AppendHeader(nil, stamp, got.Body); got.OccurrenceID != i.occurrence || got.Header.Get(signature.Header) != string(want) {
		t.Errorf("received %s with %v", got.Body, got.Header)
	}
	i.Stop()
}

func (p program) backupAndRestore(t *testing.T) {
	i, file, dir := install(t), filepath.Join(t.TempDir(), "bide.backup"), t.TempDir()
	wantMatch(t, p.succeed(t, "backup", "--data", i.Data, file), "holds the master key")
	wantMatch(t, p.fail(t, nil, "backup", "--data", i.Data, file), "exists")
	wantMatch(t, p.fail(t, nil, "restore", "--data", i.Data, file), "is using")
	leave(t, dir, "bide.db.restoring", "bide.db.restoring-journal", server.MasterKeyFile)
	wantMatch(t, p.fail(t, nil, "serve", "--data", dir), "has not finished")
	wantMatch(t, p.succeed(t, "restore", "--data", dir, file), "--no-dispatch")
	wantMatch(t, p.fail(t, nil, "restore", "--data", dir, file), "not empty")
	i.deliversFrom(t, dir)

	keyless, file := servertest.Start(t), file+"2"
	leave(t, keyless.Data, server.MasterKeyFile)
	wantMatch(t, p.succeed(t, "backup", "--data", keyless.Data, file), "BIDE_MASTER_KEY")
	wantMatch(t, p.succeed(t, "restore", "--data", t.TempDir(), file), "BIDE_MASTER_KEY")
	keyless.Stop()
	wantMatch(t, p.succeed(t, "copy", "--from", keyless.Data, "--to", t.TempDir()), "same BIDE_MASTER_KEY")
}

// leave writes files that hold a master key of no store.
func leave(t *testing.T, dir string, names ...string) {
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(vault.NewKey()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func (p program) copyBetweenFolders(t *testing.T) {
	i, dir := install(t), t.TempDir()
	wantMatch(t, p.fail(t, nil, "copy", "--from", i.Data, "--to", dir), "stop the server")
	i.Stop()
	wantMatch(t, p.succeed(t, "copy", "--from", i.Data, "--to", dir), `(?s)schedules +1\n.*master key went along`)
	wantMatch(t, p.fail(t, nil, "copy", "--from", i.Data, "--to", dir), "not empty")
	i.deliversFrom(t, dir)
}

func (p program) copyThroughPostgres(t *testing.T) {
	url := pgtest.URL(t)
	i, dir := install(t), t.TempDir()
	i.Stop()
	keyFile := wantMatch(t, p.succeed(t, "copy", "--from", i.Data, "--to", url), `BIDE_MASTER_KEY=\$\(cat '?(.+?)'?\)`)
	i.Config.MasterKey = strings.TrimSpace(string(must(os.ReadFile(keyFile))))
	i.Token = strings.TrimSpace(p.succeed(t, "keys", "recover", "--database", url))
	wantMatch(t, p.succeed(t, "copy", "--from", url, "--to", dir), "same BIDE_MASTER_KEY")
	i.deliversFrom(t, dir)
}

func (p program) recoverKey(t *testing.T) {
	s := servertest.Start(t)
	s.Token = strings.TrimSpace(p.succeed(t, "keys", "recover", "--data", s.Data))
	if keys := servertest.List[model.Key](s, "/v1/keys"); len(keys) != 2 {
		t.Errorf("a running server lists %+v", keys)
	}
	s.Stop()
	s.Token = wantMatch(t, p.succeed(t, "keys", "recover", "--data", s.Data), `^(bide_\w+)\n$`)
	s.Restart()
	if newest := servertest.List[model.Key](s, "/v1/keys")[0]; !newest.Operator || newest.Name != "recovered" {
		t.Errorf("issued %+v", newest)
	}
}

func (p program) refusals(t *testing.T) {
	stopped := servertest.Start(t)
	stopped.Stop()
	dead := "postgres://me:hunter2@" + proctest.FreeAddr(t) + "/bide"
	tests := []struct {
		name, want string
		env, args  []string
	}{
		{name: "a backup without a file", args: []string{"backup"}, want: "--data DIR FILE"},
		{name: "a backup of no store", args: []string{"backup", "out"}, want: "holds no Bide store"},
		{name: "a backup of a URL", args: []string{"backup", "--data", dead, "out"}, want: "pg_dump"},
		{name: "a backup where PostgreSQL is in use", env: []string{"BIDE_DATABASE=" + dead}, args: []string{"backup", "out"}, want: "pg_dump"},
		{name: "a restore of something else", args: []string{"restore", filepath.Join(stopped.Data, "bide.db")}, want: "not a whole backup"},
		{name: "a copy to nowhere", args: []string{"copy", "--from", stopped.Data}, want: "--to"},
		{name: "a copy onto itself", args: []string{"copy", "--from", stopped.Data, "--to", stopped.Data + "/."}, want: "the same"},
		{name: "a copy without flags", args: []string{"copy", stopped.Data, dead}, want: "only flags"},
		{name: "a copy to a dead database", args: []string{"copy", "--from", stopped.Data, "--to", dead}, want: "connecting to PostgreSQL"},
		{name: "a copy to a malformed URL", args: []string{"copy", "--from", stopped.Data, "--to", "postgres://me:hunter2%zz@127.0.0.1/bide"}, want: "not valid"},
		{name: "a copy to keywords", args: []string{"copy", "--from", stopped.Data, "--to", "user=me password=hunter2"}, want: "postgres://"},
		{name: "a URL as the folder of a recovery", args: []string{"keys", "recover", "--data", dead}, want: "--database"},
		{name: "a retention without a unit", args: []string{"serve", "--retention", "30"}, want: "needs a unit"},
		{name: "a demo that could send nothing", args: []string{"dev", "--demo", "--no-dispatch"}, want: "--no-dispatch"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if output := p.fail(t, tt.env, tt.args...); !strings.Contains(output, tt.want) || strings.Contains(output, "hunter2") {
				t.Errorf("want %q, and no password, in: %s", tt.want, output)
			}
		})
	}
}
