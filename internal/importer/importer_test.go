package importer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

type fixture struct {
	Import
	t      *testing.T
	server *servertest.Server
	line   string
	faults []string
	// answers is how many more batches get their answer; the server carries out the rest unheard.
	answers int
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, answers: 1 << 30, line: fmt.Sprintf(`{"delaySeconds":9999999,"url":%q}`+"\n", servertest.NewSink(t).URL)}
	f.Import = Import{
		Name: "test", Journal: filepath.Join(t.TempDir(), "journal"), Started: func(int) {}, Progress: func(int) {},
		Refused: func(line int, message string) { f.faults = append(f.faults, fmt.Sprint(line, ": ", message)) },
	}
	f.use(servertest.Start(t))
	return f
}

func (f *fixture) use(s *servertest.Server) {
	f.server, f.Server, f.APIKey = s, "one address", s.Token
	f.API = client.New(client.Config{BaseURL: s.URL, APIKey: s.Token, MaxRetries: -1, HTTPClient: &http.Client{Transport: f}})
}

func (f *fixture) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && r.Method == http.MethodPost {
		if f.answers--; f.answers < 0 {
			return nil, errors.Join(errors.New("cut off"), response.Body.Close())
		}
	}
	return response, err
}

func (f *fixture) expect(ctx context.Context, text string, want Totals, wantErr error, schedules int) {
	f.t.Helper()
	if got, err := f.Run(ctx, strings.NewReader(text)); got != want || !errors.Is(err, wantErr) {
		f.t.Fatalf("got %+v, %v; want %+v, %v", got, err, want, wantErr)
	}
	if got := len(servertest.List[model.Schedule](f.server, "/v1/schedules?limit=500")); got != schedules {
		f.t.Fatalf("there are %d schedules, want %d", got, schedules)
	}
}

func TestARerunAfterALostAnswerMakesNothingTwice(t *testing.T) {
	f := newFixture(t)
	text := strings.Repeat(f.line, 2100)
	f.answers = 1
	f.expect(t.Context(), text, Totals{Created: 1000}, client.ErrNoAnswer, 2000)
	f.answers = 9
	f.expect(t.Context(), text, Totals{Created: 100, Skipped: 2000}, nil, 2100)
}

func TestARerunDaysAfterAnInterruptionGoesOn(t *testing.T) {
	f := newFixture(t)
	text := strings.Repeat(f.line, 1100)
	ctx, interrupt := context.WithCancel(t.Context())
	f.Progress = func(int) { interrupt() }
	f.expect(ctx, text, Totals{Created: 1000}, context.Canceled, 1000)
	f.passDays()
	f.expect(t.Context(), text, Totals{Created: 100, Skipped: 1000}, nil, 1100)
}

// passDays ages the receipts and the journal, whose last record it leaves torn.
func (f *fixture) passDays() {
	f.server.Advance(48 * time.Hour)
	text, err := os.ReadFile(f.Journal)
	text = regexp.MustCompile(`"at":"\d{4}`).ReplaceAll(text, []byte(`"at":"2020`))
	if err := errors.Join(err, os.WriteFile(f.Journal, append(text, "\n{\"name\":\"te"...), 0o600)); err != nil {
		f.t.Fatal(err)
	}
}

func TestALineOfUnknownFateIsNotGuessedAt(t *testing.T) {
	f := newFixture(t)
	f.answers = 0
	f.expect(t.Context(), f.line, Totals{}, client.ErrNoAnswer, 1)
	f.passDays()
	f.answers = 9
	f.expect(t.Context(), f.line, Totals{Failed: 1}, nil, 1)
	f.Resend = true
	f.expect(t.Context(), f.line, Totals{Created: 1}, nil, 2)
	f.expect(t.Context(), f.line, Totals{Skipped: 1}, nil, 2)
}

func TestReceiptsCoverAnotherMachine(t *testing.T) {
	f := newFixture(t)
	f.expect(t.Context(), f.line, Totals{Created: 1}, nil, 1)
	f.Journal += "2"
	f.expect(t.Context(), f.line+f.line, Totals{Created: 1, Skipped: 1}, nil, 2)
}

func TestAnotherEnvironmentAtTheSameAddressGetsEveryLine(t *testing.T) {
	f := newFixture(t)
	f.expect(t.Context(), f.line, Totals{Created: 1}, nil, 1)
	f.passDays()
	f.use(servertest.Start(t))
	f.expect(t.Context(), f.line, Totals{Created: 1}, nil, 1)
}

// importAs changes the key that imports, and not the one that counts schedules.
func (f *fixture) importAs(scopes string) {
	admin := f.server
	key := servertest.Must[struct{ Token string }](admin, "POST /v1/keys", `{"name":"test","scopes":`+scopes+`}`)
	f.use(admin.As(f.t, key.Token))
	f.server = admin
}

func TestLinesAreKnownAfterTheirEndpointIsReplaced(t *testing.T) {
	for name, erased := range map[string]bool{"by their schedule": false, "or else doubted": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			s, url := f.server, servertest.NewSink(t).URL
			const line = `{"delaySeconds":9999999,"endpoint":"api"}`
			old := servertest.Must[model.EndpointResult](s, "POST /v1/endpoints", model.EndpointInput{Name: "api", URL: url}).Endpoint.ID
			f.expect(t.Context(), line, Totals{Created: 1}, nil, 1)

			schedule := "/v1/schedules/" + servertest.List[model.Schedule](s, "/v1/schedules")[0].ID
			next := servertest.Must[model.EndpointResult](s, "POST /v1/endpoints", model.EndpointInput{URL: url}).Endpoint.ID
			servertest.Must[any](s, "PATCH "+schedule, model.ScheduleInput{Endpoint: next})
			servertest.Must[any](s, "DELETE /v1/endpoints/"+old, nil)
			servertest.Must[any](s, "PATCH /v1/endpoints/"+next, `{"name":"api"}`)
			f.passDays()
			if erased {
				servertest.Must[any](s, "POST "+schedule+"/cancel", nil)
				servertest.Must[any](s, "DELETE "+schedule, nil)
				f.expect(t.Context(), line, Totals{Failed: 1}, nil, 0)
				return
			}
			f.importAs(`["admin"]`)
			f.expect(t.Context(), line, Totals{Skipped: 1}, nil, 1)
		})
	}
}

func TestANewKeyThatCannotReadEndpointsLoadsNothingTwice(t *testing.T) {
	for _, row := range []struct {
		name, scopes string
		late         bool
		want         Totals
	}{
		{name: "it finds the schedule", scopes: `["schedules:write","schedules:read"]`, late: true, want: Totals{Skipped: 1}},
		{name: "receipts answer for it", scopes: `["schedules:write"]`, want: Totals{Skipped: 1}},
		{name: "nothing can tell", scopes: `["schedules:write"]`, late: true, want: Totals{Failed: 1}},
	} {
		t.Run(row.name, func(t *testing.T) {
			f := newFixture(t)
			f.expect(t.Context(), f.line, Totals{Created: 1}, nil, 1)
			if row.late {
				f.passDays()
			}
			f.importAs(row.scopes)
			f.expect(t.Context(), f.line, row.want, nil, 1)
		})
	}
}

func TestAnAnswerInAnotherEnvironmentSettlesNothingHere(t *testing.T) {
	for _, row := range []struct {
		name, address, scopes string
		staged                Totals
	}{
		{name: "at another address", address: "another", scopes: `["admin"]`, staged: Totals{Created: 1}},
		{name: "at the same address", address: "one address", scopes: `["admin"]`, staged: Totals{Created: 1}},
		{name: "a refusal", address: "one address", scopes: `["schedules:write"]`, staged: Totals{Failed: 1}},
	} {
		t.Run(row.name, func(t *testing.T) {
			f := newFixture(t)
			production := f.server
			f.answers = 0
			f.expect(t.Context(), f.line, Totals{}, client.ErrNoAnswer, 1)
			f.use(servertest.Start(t))
			f.importAs(row.scopes)
			f.answers, f.Server = 9, row.address
			f.expect(t.Context(), f.line, row.staged, nil, row.staged.Created)
			f.use(production)
			f.passDays()
			f.expect(t.Context(), f.line, Totals{Failed: 1}, nil, 1)
		})
	}
}

func TestOddLinesFailAlone(t *testing.T) {
	f := newFixture(t)
	text := strings.Repeat("x", 3<<20) + "\n[]\n{\"name\":\"\xe9\"}\r\n \r\n{\"name\":1}\n{\"at\":1,\"at\":2}\n\ufeff" + strings.TrimSpace(f.line)
	f.expect(t.Context(), text, Totals{Created: 1, Failed: 5}, nil, 1)
	want := []string{"1: A line may be at most 1 MiB", "2: Each line must be one whole JSON object.", "3: This is not UTF-8", "5: name must be a string", "6: Each line must be one whole JSON object: duplicate"}
	if !slices.EqualFunc(f.faults, want, strings.HasPrefix) {
		t.Errorf("got %q, want %q", f.faults, want)
	}
}

func TestLargeLinesStayWithinABatch(t *testing.T) {
	f := newFixture(t)
	line := `{"data":"` + strings.Repeat("x", 250_000) + `",` + f.line[1:]
	f.expect(t.Context(), strings.Repeat(line, 70), Totals{Created: 70}, nil, 70)
}
