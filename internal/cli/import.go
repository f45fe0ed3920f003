package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/importer"
	"github.com/bide-dev/bide/internal/terminal"
)

func importCommand() *cli.Command {
	return remote(&cli.Command{
		Name:      "import",
		Usage:     "Load schedules from JSON Lines",
		ArgsUsage: "FILE",
		Description: "Each line is the body of a create, and succeeds or fails alone:\n\n" +
			"  {\"at\":\"2030-01-31T09:00:00Z\",\"endpoint\":\"billing\",\"data\":{\"order\":17}}\n\n" +
			"After an interruption, or after correcting bad lines, run it again: no line goes in twice.",
		Flags: []cli.Flag{
			fileFlag(),
			valueFlag("name", "call this import `NAME` instead of the file's name; a line goes in once under each name"),
			switchFlag("upsert", "replace the schedules that have the lines' names"),
			switchFlag("resend", "also send the lines that may have gone in more than a day ago"),
			&cli.StringFlag{Name: "journal", Usage: "remember what was imported in `FILE`", DefaultText: "bide/imports.jsonl in the user's configuration folder", Sources: variable("journal")},
			jsonFlag(),
		},
	}, 0, 1, runImport)
}

type lineError struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func runImport(ctx context.Context, s *session) error {
	path, err := s.inputPath()
	if err != nil {
		return err
	}
	journal, err := s.journalPath()
	if err != nil {
		return err
	}
	var bar terminal.Bar
	var report struct {
		importer.Totals
		Errors []lineError `json:"errors"`
	}
	started, name := false, filepath.Base(path)
	if path == "-" {
		name = "stdin"
	}
	load := importer.Import{
		API: s.api, Server: s.baseURL, APIKey: s.apiKey, Journal: journal,
		Name: cmp.Or(s.String("name"), name), NameChosen: s.IsSet("name"), Upsert: s.Bool("upsert"), Resend: s.Bool("resend"),
		Started:  func(lines int) { started, bar = true, terminal.NewBar(s.notes, "Importing", lines) },
		Progress: func(lines int) { bar.Add(lines) },
		Refused: func(line int, message string) {
			if s.Bool("json") {
				report.Errors = append(report.Errors, lineError{line, message})
				return
			}
			bar.Clear()
			s.notef("line %d: %s", line, message)
		},
	}
	err = s.withText(path, func(in io.Reader) (err error) {
		report.Totals, err = load.Run(ctx, in)
		return err
	})
	bar.Clear()
	if overlap, ok := errors.AsType[*importer.OverlapError](err); ok {
		return exitf(exitConflict, "%w. Nothing was sent.\nTo skip them, add: --name %s\nIf they are meant again, add: --name %s", err, shellWord(overlap.Other), shellWord(load.Name))
	}
	if errors.Is(err, importer.ErrNotLines) {
		return exitError{exitInvalid, err}
	}
	if !started {
		return err
	}
	if s.Bool("json") {
		err = cmp.Or(err, printJSON(s.out, report))
	} else {
		s.printTotals(report.Totals)
	}
	switch {
	case err != nil:
		s.notef("The import stopped early. Run the same command again to go on.")
	case report.Totals == importer.Totals{}:
		s.notef("The file is empty.")
	case report.Failed > 0:
		err = exitf(exitPartial, "%s failed. Correct the file and run the same command again: the other lines will be skipped", countOf(report.Failed, "line"))
	}
	return err
}

func (s *session) journalPath() (string, error) {
	if path := s.String("journal"); path != "" {
		return path, nil
	}
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", invalidf("there is no folder for the journal, so name a file with --journal: %w", err)
	}
	return filepath.Join(folder, "bide", "imports.jsonl"), nil
}

func (s *session) printTotals(t importer.Totals) {
	put := ""
	if s.Bool("upsert") {
		put = fmt.Sprintf("%d put, ", t.Put)
	}
	fmt.Fprintf(s.out, "%d created, %s%d imported before, %d failed.\n", t.Created, put, t.Skipped, t.Failed)
	if t.Skipped > 0 && t.Created+t.Put+t.Failed == 0 {
		s.notef("To load these lines once more, give the import a new --name.")
	}
}
