package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

// failureOf runs a command, and returns what it reports if it fails.
func failureOf(t *testing.T, input string, args ...string) string {
	var report strings.Builder
	root := rootCommand()
	root.Reader, root.Writer, root.ErrWriter = strings.NewReader(input), io.Discard, io.Discard
	if err := root.Run(t.Context(), append([]string{"bide"}, args...)); err != nil {
		reportError(&report, err, false)
	}
	return report.String()
}

func TestFollowingTheHintAfterAFailedCreateMakesOneSchedule(t *testing.T) {
	for _, code := range []model.Code{model.ServiceUnavailable, model.RateLimited, model.Internal} {
		t.Run(string(code), func(t *testing.T) {
			s, hook := servertest.Start(t), servertest.NewSink(t).URL
			t.Setenv("BIDE_API_KEY", s.Token)
			target, _ := url.Parse(s.URL)
			proxy := httputil.NewSingleHostReverseProxy(target)
			// A create is carried out, and all that the command hears is the refusal of a later try.
			front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodGet {
					proxy.ServeHTTP(w, r)
					return
				}
				proxy.ServeHTTP(httptest.NewRecorder(), r)
				problem := core.Refuse(code, "Not now.")
				w.Header().Set("Retry-After", "3600")
				w.WriteHeader(problem.Status)
				_ = json.NewEncoder(w).Encode(problem)
			}))
			defer front.Close()

			report := failureOf(t, "", "schedules", "create", "--api-url", front.URL, "--url", hook, "--at", "+2h")
			hinted := strings.Fields(strings.Join(regexp.MustCompile(`--[\w-]+ [\w:.-]+`).FindAllString(report, -1), " "))
			s.Advance(time.Minute)
			if again := failureOf(t, "", append([]string{"schedules", "create", "--api-url", s.URL, "--url", hook}, hinted...)...); again != "" {
				t.Fatalf("following %q gave %q", report, again)
			}
			if got := servertest.List[model.Schedule](s, "/v1/schedules"); len(got) != 1 {
				t.Errorf("following %q made %d schedules", report, len(got))
			}

			file := fmt.Sprintf("{name: f, schedules: [{name: s, url: %q, everySeconds: 1d}]}", hook)
			if report := failureOf(t, file, "apply", "--api-url", front.URL, "-f", "-"); !strings.Contains(report, "Not now") || strings.Contains(report, "--idempotency-key") {
				t.Errorf("apply, which takes no key, reported %q", report)
			}
		})
	}
}
