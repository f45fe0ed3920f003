package cli

import (
	"context"
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/terminal"
	"github.com/bide-dev/bide/model"
)

const largestPage = 500

func listFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "limit", Value: 50, Usage: "show at most `N`"},
		switchFlag("all", "show all, however many"),
		valueFlag("cursor", "go on from the `CURSOR` that a list ended with"),
	}
}

// list follows cursors until it has as many as were asked for, since a page may be short.
func (op operation) list(ctx context.Context, s *session) error {
	c, err := op.prepare(ctx, s)
	if err != nil {
		return err
	}
	limit, bar := s.Int("limit"), terminal.Bar{}
	if s.Bool("all") {
		limit, bar = math.MaxInt, terminal.NewBar(s.notes, "Reading", -1)
	}
	if limit < 1 {
		return invalidf("--limit must be at least 1")
	}
	all := model.Page[jsontext.Value]{NextCursor: new(s.String("cursor"))}
	for all.NextCursor != nil && len(all.Items) < limit && err == nil {
		c.values["cursor"], c.values["limit"] = *all.NextCursor, min(limit-len(all.Items), largestPage)
		var page model.Page[jsontext.Value]
		err = c.sendFor(ctx, &page)
		all.Items, all.NextCursor = append(all.Items, page.Items...), page.NextCursor
		bar.Add(len(page.Items))
	}
	if bar.Clear(); err != nil {
		return err
	}
	if s.Bool("json") {
		return printJSON(s.out, all)
	}
	if len(all.Items) == 0 && !s.Bool("quiet") {
		s.notef("There are none.")
		return nil
	}
	if err := s.showItems(ctx, op.ID, all.Items); err != nil {
		return err
	}
	if all.NextCursor != nil {
		s.notef("There may be more: add --all, or --cursor %s", *all.NextCursor)
	}
	return nil
}

func (c *call) sendFor(ctx context.Context, result any) error {
	response, err := c.send(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(response.Body, result, asWritten)
}
