package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/bide-dev/bide/internal/terminal"
	"github.com/bide-dev/bide/model"
)

// bulk counts the matches, asks, and then works through all of them.
func (op operation) bulk(ctx context.Context, s *session) error {
	c, err := op.prepare(ctx, s)
	if err != nil {
		return err
	}
	if c.values["filter"] == nil {
		return invalidf("give at least one filter, so that a slip cannot reach everything; `%s --help` has them", s.FullName())
	}
	noun, action := strings.TrimSuffix(op.ID, "s.bulk"), s.Args().First()
	total, err := c.sweep(ctx, true, terminal.NewBar(s.notes, "Counting", -1))
	if err != nil {
		return err
	}
	if !s.Bool("dry-run") && total.Matched > 0 {
		if err := s.confirm(ctx, action+" up to "+countOf(total.Matched, noun)); err != nil {
			return err
		}
		if total, err = c.sweep(ctx, false, terminal.NewBar(s.notes, "Changing", total.Matched)); err != nil {
			s.notef("At least %d had been changed when it stopped.", total.Changed)
			return err
		}
	}
	if s.Bool("json") {
		return printJSON(s.out, total)
	}
	_, err = fmt.Fprintf(s.out, "%s matched, %d changed.\n", countOf(total.Matched, noun), total.Changed)
	return err
}

func (c *call) sweep(ctx context.Context, dryRun bool, bar terminal.Bar) (total model.BulkResult, err error) {
	defer bar.Clear()
	for cursor := new(""); cursor != nil; {
		c.values["dryRun"], c.values["cursor"] = dryRun, *cursor
		var step model.BulkResult
		if err := c.sendFor(ctx, &step); err != nil {
			return total, err
		}
		total.Matched, total.Changed, cursor = total.Matched+step.Matched, total.Changed+step.Changed, step.NextCursor
		bar.Add(step.Matched)
	}
	return total, nil
}
