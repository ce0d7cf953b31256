package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"hansard/internal/bundle"
	"hansard/internal/terminal"
)

// installOptions are what `setup goose` and `agent pull` share.
type installOptions struct {
	scope                  string
	dryRun, remove, asJSON bool
}

func (o *installOptions) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.scope, "scope", "user", "the `scope`: user, or project for a Goose that starts in the current folder")
	flags.BoolVar(&o.dryRun, "dry-run", false, "say what would change, and change nothing")
	flags.BoolVar(&o.remove, "remove", false, "undo the installation")
	addJSONFlag(command, &o.asJSON)
}

func (o installOptions) target(ctx context.Context, a *app) (bundle.Target, error) {
	if o.scope != "user" && o.scope != "project" {
		return bundle.Target{}, usagef("--scope is %q; use user or project", o.scope)
	}
	version, err := gooseVersion(ctx)
	if err != nil && !o.remove {
		a.notef("Taking Goose to be 1.50 or later, since its version is unknown (%v).", err)
	}
	target, err := bundle.UserTarget(version.Modern())
	if err != nil || o.scope == "user" {
		return target, err
	}
	here, err := os.Getwd()
	return target.In(here), err
}

func (o installOptions) uninstall(a *app, name string, target bundle.Target) error {
	plan, err := bundle.Uninstall(name, target)
	if err != nil {
		return err
	}
	if len(plan.Changes) == 0 {
		plan.Notes = append(plan.Notes, name+" is not installed in "+target.Plugins)
	}
	return o.carryOut(a, plan)
}

func (o installOptions) carryOut(a *app, plan *bundle.Plan) (err error) {
	if !o.dryRun {
		if err := plan.Apply(); err != nil {
			return err
		}
	}
	switch {
	case o.asJSON:
		err = terminal.JSON(a.out, plan)
	case len(plan.Changes) == 0:
		a.out.Printf("Nothing to change\n")
	default:
		printChanges(a.out, plan.Changes, o.dryRun)
	}
	for _, note := range plan.Notes {
		a.notef("note: %s", note)
	}
	return err
}

func printChanges(out *terminal.Output, changes []bundle.Change, dryRun bool) {
	for _, change := range changes {
		verb := change.Action + "d"
		if dryRun {
			verb = "would " + change.Action
		}
		out.Printf("%s %s\n", verb, terminal.Line(change.Path))
	}
}
