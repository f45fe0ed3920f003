package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/manifest"
	"github.com/bide-dev/bide/internal/terminal"
)

func fileFlag() cli.Flag { return valueFlag("file", "read `FILE`, or standard input for -", "f") }

// inputPath is the file that was given with -f or as the argument.
func (s *session) inputPath() (string, error) {
	if s.IsSet("file") == s.Args().Present() {
		return "", invalidf("name one file: %s -f FILE", s.FullName())
	}
	return cmp.Or(s.String("file"), s.Args().First()), nil
}

func applyCommand() *cli.Command {
	return remote(&cli.Command{
		Name:  "apply",
		Usage: "Make the environment match a YAML file of named endpoints and schedules",
		Description: "The entries have the fields of the API. `bide export` writes such a file.\n\n" +
			"  name: billing\n" +
			"  endpoints:\n    - name: api\n      url: https://example.com/hook\n      secretHeaders: {Authorization: \"Bearer ${API_TOKEN}\"}\n" +
			"  schedules:\n    - name: digest\n      cron: \"0 9 * * MON-FRI\"\n      endpoint: api",
		Flags: []cli.Flag{
			fileFlag(),
			switchFlag("dry-run", "print the difference, and change nothing"),
			switchFlag("check", "like --dry-run, but exit with 8 if there is a difference"),
			switchFlag("prune", "also cancel the schedules and delete the endpoints that this file made and has dropped"),
			switchFlag("adopt", "take over the entries that another file made, as after moving them to this one"),
			yesFlag(), jsonFlag(),
		},
	}, 0, 1, runApply)
}

func runApply(ctx context.Context, s *session) error {
	plan, err := s.plan(ctx)
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for _, change := range plan.Changes {
		if counts[change.Action]++; !s.Bool("json") {
			s.printChange(change)
		}
	}
	removals, dryRun := counts[manifest.Cancel]+counts[manifest.Delete], s.Bool("dry-run") || s.Bool("check")
	if !dryRun && removals > 0 {
		if err := s.confirm(ctx, "cancel "+countOf(counts[manifest.Cancel], "schedule")+" and delete "+countOf(counts[manifest.Delete], "endpoint")); err != nil {
			return err
		}
	}
	if !dryRun {
		err = s.applyChanges(ctx, plan.Changes)
	}
	switch summary := "%d created, %d updated, %d removed, %d unchanged.\n"; {
	case s.Bool("json"):
		err = cmp.Or(err, printJSON(s.out, plan))
	case err == nil:
		if dryRun {
			summary = "Dry run: %d to create, %d to update, %d to remove, %d unchanged.\n"
		}
		_, err = fmt.Fprintf(s.out, summary, counts[manifest.Create], counts[manifest.Update], removals, plan.Unchanged+counts[manifest.Resend])
	}
	if err == nil && s.Bool("check") && len(plan.Changes) > counts[manifest.Resend] {
		return exitf(exitDiffers, "the environment differs from the file")
	}
	return err
}

func (s *session) plan(ctx context.Context) (*manifest.Plan, error) {
	path, err := s.inputPath()
	if err != nil {
		return nil, err
	}
	text, err := s.readText(path, manifest.MaxBytes)
	if err != nil {
		return nil, err
	}
	file, err := manifest.Parse(text, os.Getenv)
	if err != nil {
		return nil, err
	}
	bar := terminal.NewBar(s.notes, "Comparing", len(file.Endpoints)+len(file.Schedules))
	defer bar.Clear()
	return manifest.NewPlan(ctx, s.api, file, manifest.Options{Prune: s.Bool("prune"), Adopt: s.Bool("adopt")}, func() { bar.Add(1) })
}

func (s *session) applyChanges(ctx context.Context, changes []*manifest.Change) error {
	bar := terminal.NewBar(s.notes, "Applying", len(changes))
	defer bar.Clear()
	for i, change := range changes {
		if err := change.Apply(ctx); err != nil {
			return fmt.Errorf("%w\nIt had made %d of %s. Applying again takes up the rest", err, i, countOf(len(changes), "change"))
		}
		// The secret is not printed, since an apply's output tends to end up in a CI log.
		if change.Action == manifest.Create && change.Kind == "endpoint" {
			bar.Clear()
			s.notef("For a signing secret, run: bide endpoints rotate-secret %s", shellWord(change.Name))
		}
		bar.Add(1)
	}
	return nil
}

var changeMarks = map[string]string{manifest.Create: "+", manifest.Update: "~", manifest.Resend: "=", manifest.Cancel: "-", manifest.Delete: "-"}

func (s *session) printChange(change *manifest.Change) {
	lines := []string{fmt.Sprint(changeMarks[change.Action], " ", change.Kind, " ", change.Name)}
	if change.Action == manifest.Resend {
		lines[0] += " (its secret headers cannot be compared, so they are sent again)"
	}
	side := func(value []byte) string { return terminal.Snip(cmp.Or(string(value), "(none)"), 200) }
	for _, d := range change.Differences {
		text := side(d.To)
		if change.Action == manifest.Update {
			text = side(d.From) + " -> " + text
		}
		if d.Field == "secretHeaders" {
			text = strings.ReplaceAll(text, `:""`, ": (secret)")
		}
		lines = append(lines, "    "+d.Field+": "+text)
	}
	for _, line := range lines {
		fmt.Fprintln(s.out, terminal.Safe(line))
	}
}

func exportCommand() *cli.Command {
	return remote(&cli.Command{
		Name:        "export",
		Usage:       "Print the named endpoints and schedules as a file for `bide apply`",
		Description: "  bide export --name billing > schedules.yaml",
		Flags: []cli.Flag{
			valueFlag("name", "give the file this `NAME` instead of \"exported\""),
			&cli.StringSliceFlag{Name: "label", Usage: "only what has the label `KEY=VALUE`"},
		},
	}, 0, 0, func(ctx context.Context, s *session) error {
		labels, err := readList(s.StringSlice("label"), true)
		if err != nil {
			return invalidf("--label %w", err)
		}
		bar := terminal.NewBar(s.notes, "Reading", -1)
		export, err := manifest.NewExport(ctx, s.api, cmp.Or(s.String("name"), "exported"), labels, func() { bar.Add(1) })
		if bar.Clear(); err != nil {
			return err
		}
		if terminal.Is(s.out) {
			export.YAML = []byte(terminal.SafeLines(string(export.YAML)))
		}
		_, err = s.out.Write(export.YAML)
		for _, note := range export.Notes {
			s.notef("%s", note)
		}
		return err
	})
}
