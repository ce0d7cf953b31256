package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/config"
	"hansard/internal/terminal"
	"hansard/memory"
)

func init() { verbs = append(verbs, newVerifyCommand) }

func newVerifyCommand(a *app) *cobra.Command {
	var repair, asJSON bool
	command := &cobra.Command{
		Use: "verify", GroupID: groupKeep, Args: cobra.NoArgs,
		Short:   "Check the whole archive for damage, and mend what can be",
		Example: "  hansard verify\n  hansard verify --repair",
		RunE:    a.brief(func(ctx context.Context, _ []string) error { return runVerify(ctx, a, repair, asJSON) }),
	}
	command.Flags().BoolVar(&repair, "repair", false, "rebuild what is derived, and import again what Goose still has")
	addJSONFlag(command, &asJSON)
	return command
}

type verifyReport struct {
	OK bool `json:"ok"`
	importer.Verdict
	// Found is the damage that a repair began with.
	Found []importer.Finding `json:"found,omitempty"`
}

func runVerify(ctx context.Context, a *app, repair, asJSON bool) (err error) {
	start := time.Now()
	var report verifyReport
	progress, finish := terminal.Progress("Verifying")
	report.Verdict, err = a.archive.Verify(ctx, progress)
	if finish(); err == nil && repair {
		before := report.Verdict
		report.Found = before.Damage
		report.Verdict, err = a.archive.Repair(ctx, before, func() error { return reimport(ctx, a, before) })
	}
	if err != nil {
		return err
	}
	if report.OK = len(report.Damage) == 0; asJSON {
		err = terminal.JSON(a.out, report)
	} else {
		printVerdict(a, report, time.Since(start))
	}
	switch {
	case report.OK || err != nil:
		return err
	case repair:
		return errors.New("a repair cannot mend the damage that is left; do as each line says")
	}
	return errors.New("the archive is damaged. If you have a backup, put those files back; then run `hansard verify --repair`")
}

func reimport(ctx context.Context, a *app, before importer.Verdict) error {
	seen, err := config.LoadSeen(a.home)
	if err != nil {
		return err
	}
	report, err := a.archive.Import(ctx, importer.Options{Sources: a.followed(seen.Stores...), Force: true})
	if err != nil {
		return err
	}
	for _, store := range report.Stores {
		if store.Error != "" {
			a.notef("warning: %s: %s", store.Path, store.Error)
		}
	}
	ofMemory := func(f importer.Finding) bool { return f.Part == archive.KindMemory || f.Title == memory.SourceName }
	if !slices.ContainsFunc(slices.Concat(before.Damage, before.Notes), ofMemory) {
		return nil
	}
	return a.backUpMemory(ctx)
}

func printVerdict(a *app, report verifyReport, took time.Duration) {
	printFindings(a, "found", report.Found)
	printFindings(a, a.out.Paint(terminal.Red, "damaged"), report.Damage)
	printFindings(a, "note", report.Notes)
	outcome := "no damage"
	if !report.OK {
		outcome = terminal.Plural(len(report.Damage), "damaged part")
	} else if len(report.Found) > 0 || len(report.Notes) > 0 {
		outcome = "nothing left to repair"
	}
	a.out.Printf("Checked %s in %s (%s, %.1f s): %s\n",
		terminal.Plural(report.Revisions, "revision"), terminal.Plural(report.Logs, "log"), terminal.Bytes(report.Bytes), took.Seconds(), outcome)
	if report.Logs == 0 && report.OK {
		a.notef("The archive is empty. Run `hansard import`.")
	}
}

func printFindings(a *app, label string, findings []importer.Finding) {
	for _, f := range findings {
		name := []string{f.Part, f.ID, f.SourceID}
		if f.Title != "" && f.Title != f.SourceID {
			name = append(name, fmt.Sprintf("%q", terminal.Fit(f.Title, 80)))
		}
		name = slices.DeleteFunc(name, func(part string) bool { return part == "" })
		a.out.Printf("%s: %s: %s\n", label, terminal.Line(strings.Join(name, " ")), terminal.Line(f.Problem))
		if f.Path != "" {
			a.out.Printf("  %s\n", a.out.Paint(terminal.Dim, terminal.Line(f.Path)))
		}
	}
}
