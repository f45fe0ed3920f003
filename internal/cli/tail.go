package cli

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/terminal"
	"github.com/bide-dev/bide/model"
)

const tailPause = 250 * time.Millisecond

// tailFilter gives `bide tail` its flags.
type tailFilter struct {
	Endpoint string `json:"endpoint" doc:"Only those for the endpoint with this id."`
	Schedule string `json:"schedule" doc:"Only those for the schedule with this id."`
	Failed   bool   `json:"failed" doc:"Only those that failed or were ambiguous."`
	Count    int    `json:"count" doc:"Stop after this many."`
}

func tailCommand() *cli.Command {
	list := fieldsOf(reflect.TypeFor[tailFilter](), "")
	return remote(&cli.Command{
		Name:        "tail",
		Usage:       "Follow attempts as they happen",
		Description: "It runs until Ctrl-C, and misses nothing when the server restarts. With --json, each attempt is one line.",
		Flags:       append(list.flags(false), valueFlag("since", "start this far back, such as 10m, or at a `TIME`"), jsonFlag()),
	}, 0, 0, func(ctx context.Context, s *session) error {
		v, err := s.readValues(ctx, list)
		if err != nil {
			return err
		}
		var filter tailFilter
		filter.Endpoint, _ = v["endpoint"].(string)
		filter.Schedule, _ = v["schedule"].(string)
		filter.Failed, _ = v["failed"].(bool)
		if filter.Count, _ = v["count"].(int); s.IsSet("count") && filter.Count < 1 {
			return invalidf("--count must be at least 1")
		}
		after := "now" // By the server's clock.
		if s.IsSet("since") {
			if after, err = readInstant(s.String("since"), s.now(), false, true); err != nil {
				return invalidf("--since %w", err)
			}
		}
		return s.tail(ctx, after, filter)
	})
}

func (s *session) tail(ctx context.Context, after string, filter tailFilter) error {
	names, shown := map[string]string{}, 0
	for started, lost := false, false; ; {
		feed, err := s.api.Attempts.Feed(ctx, model.FeedQuery{After: after, Endpoint: filter.Endpoint, Limit: new(largestPage)})
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // Ctrl-C is how it ends.
		case err != nil && (!started || exitStatus(err) != exitUnavailable):
			return err
		case err != nil:
			if !lost {
				s.notef("Lost the server; trying again.")
			}
			feed = &model.Feed{}
		case !started || lost:
			s.notef("Following attempts at %s. Ctrl-C stops.", s.baseURL)
		}
		started, lost, after = true, err != nil, cmp.Or(feed.NextCursor, after)
		for _, a := range feed.Items {
			if (filter.Failed && a.Outcome == model.Succeeded) || (filter.Schedule != "" && a.Schedule != filter.Schedule) {
				continue
			}
			shown++
			if err := s.printTailed(ctx, &a, names); err != nil || shown == filter.Count {
				return err
			}
		}
		if len(feed.Items) < largestPage {
			select {
			case <-ctx.Done():
			case <-time.After(tailPause):
			}
		}
	}
}

func (s *session) printTailed(ctx context.Context, a *model.Attempt, names map[string]string) error {
	line := ""
	if s.Bool("json") {
		text, err := json.Marshal(a, asWritten)
		if err != nil {
			return err
		}
		line = string(text)
	} else {
		if names[a.Endpoint] == "" {
			names[a.Endpoint] = s.endpointName(ctx, a.Endpoint)
		}
		line = fmt.Sprintf("%s  %-9s  %s  attempt %d  %s  %d ms  %s",
			a.StartedAt.Local().Format("2006-01-02 15:04:05"), a.Outcome, a.Occurrence, a.Number, names[a.Endpoint], a.DurationMs, answerText(a))
	}
	_, err := fmt.Fprintln(s.out, terminal.Safe(line))
	return err
}
