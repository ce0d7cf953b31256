package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hansard/internal/query"
	"hansard/internal/remote"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newSyncCommand) }

type syncOptions struct {
	remote.Options
	since  string
	asJSON bool
}

func newSyncCommand(a *app) *cobra.Command {
	var options syncOptions
	command := &cobra.Command{
		Use: "sync [REMOTE…]", GroupID: groupKeep, Short: "Send what is new to the remotes, and fetch what other machines sent",
		Example: `  hansard sync
  hansard sync --push --dry-run
  hansard sync backup --pull --since 30d
  hansard sync --audit`,
		RunE: a.brief(func(ctx context.Context, names []string) error { return runSync(ctx, a, names, options) }),
	}
	flags := command.Flags()
	flags.BoolVar(&options.Push, "push", false, "only send")
	flags.BoolVar(&options.Pull, "pull", false, "only fetch")
	flags.StringVar(&options.since, "since", "all", "only conversations active from this `time`: all, a span (12h, 30d) or a date")
	flags.BoolVar(&options.DryRun, "dry-run", false, "say what would move, and change nothing")
	flags.BoolVar(&options.Audit, "audit", false, "read every object, compare SHA-256, and name what is missing or altered")
	flags.BoolVar(&options.Repair, "repair", false, "audit, and mend the remote from the logs here, and the logs from the remote")
	for _, whole := range []string{"audit", "repair"} {
		command.MarkFlagsMutuallyExclusive("push", "pull", whole)
		command.MarkFlagsMutuallyExclusive("since", whole)
		command.MarkFlagsMutuallyExclusive("dry-run", whole)
	}
	addJSONFlag(command, &options.asJSON)
	return command
}

func runSync(ctx context.Context, a *app, names []string, options syncOptions) (err error) {
	if options.Since, err = query.ParseSince(options.since, time.Now()); err != nil {
		return usageError{err}
	}
	if options.Audit = options.Audit || options.Repair; !options.Audit && !options.Push && !options.Pull {
		options.Push, options.Pull = true, true
	}
	remotes, err := chooseRemotes(a.home, names)
	if err != nil {
		return err
	}
	var failures, damage error
	reports := []*remote.Report{}
	for _, r := range remotes {
		report, err := syncRemote(ctx, a, r, options)
		reports, failures, damage = append(reports, report), errors.Join(failures, err), errors.Join(damage, report.Damage())
	}
	if options.asJSON {
		failures = errors.Join(failures, terminal.JSON(a.out, reports))
	}
	if options.Push {
		a.noteIfBehind(ctx)
	}
	if failures == nil && damage != nil {
		return errPartial
	}
	return failures
}

func chooseRemotes(home string, names []string) (remotes []remote.Remote, err error) {
	if len(names) == 0 {
		if remotes, err = remote.List(home); err == nil && len(remotes) == 0 {
			err = errors.New(noRemotes)
		}
	}
	for _, name := range names {
		r, findErr := remote.Find(home, name)
		remotes, err = append(remotes, r), errors.Join(err, findErr)
	}
	return remotes, err
}

func syncRemote(ctx context.Context, a *app, r remote.Remote, options syncOptions) (*remote.Report, error) {
	start := time.Now()
	progress, finish := terminal.StepProgress()
	options.Progress, options.Waiting = progress, func() { a.notef("Waiting for another sync with %s to end.", r.Name) }
	report, err := r.Sync(ctx, a.archive, options.Options)
	if finish(); err == nil && !options.asJSON {
		a.out.Printf("%s: %s (%.1f s)\n", r.Name, summariseSync(report, options.Options), time.Since(start).Seconds())
	}
	noteSync(a, report, options.Options)
	return report, err
}

func summariseSync(report *remote.Report, options remote.Options) string {
	var parts []string
	add := func(done, would, what string, count int) {
		if count > 0 && options.DryRun {
			parts = append(parts, "would "+would+" "+what)
		} else if count > 0 {
			parts = append(parts, done+" "+what)
		}
	}
	add("audited", "audit", describeTraffic(report.Audited), report.Audited.Objects)
	add("pushed", "push", describeTraffic(report.Pushed), report.Pushed.Logs)
	add("pulled", "pull", describeTraffic(report.Pulled), report.Pulled.Logs)
	add("sent", "send", terminal.Plural(report.Pushed.Tombstones, "tombstone"), report.Pushed.Tombstones)
	add("applied", "apply", terminal.Plural(report.Pulled.Tombstones, "tombstone"), report.Pulled.Tombstones)
	add("replaced", "replace", terminal.Plural(report.Replaced, "object")+" with forgotten bytes", report.Replaced)
	if len(report.Problems) > 0 {
		parts = append(parts, terminal.Plural(len(report.Problems), "problem"))
	} else if options.Audit {
		parts = append(parts, "nothing is missing or altered")
	} else if len(parts) == 0 {
		return "up to date"
	}
	return strings.Join(parts, "; ")
}

func describeTraffic(traffic remote.Traffic) string {
	return fmt.Sprintf("%s, %s in %s", terminal.Plural(traffic.Logs, "log"), terminal.Bytes(traffic.Bytes), terminal.Plural(traffic.Objects, "object"))
}

func noteSync(a *app, report *remote.Report, options remote.Options) {
	if report.Seceded {
		a.notef("Another copy of this home folder has written to %s under the same id. This one takes a new id, and what both hold counts once.", report.Remote)
	}
	for _, problem := range report.Problems {
		if problem.Repaired {
			a.notef("repaired: %s: %s", report.Remote, terminal.Line(problem.String()))
		} else {
			a.notef("error: %s: %s", report.Remote, terminal.Line(problem.String()))
		}
	}
	if report.Damage() != nil && options.Repair {
		a.notef("This machine lacks what the rest needs. Run `hansard sync --repair` on one that has it.")
	} else if report.Damage() != nil {
		a.notef("`hansard sync --repair`, on a machine that has the logs, writes missing and altered objects again.")
	}
	if report.Unpushed > 0 {
		a.notef("Not yet on %s, in whole or part: %s. Run `hansard sync`.", report.Remote, terminal.Plural(report.Unpushed, "log"))
	}
}
