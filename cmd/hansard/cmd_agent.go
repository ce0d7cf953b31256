package main

import (
	"context"

	"github.com/spf13/cobra"

	"hansard/internal/bundle"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newAgentCommand) }

type pullOptions struct {
	installOptions
	yes bool
}

func newAgentCommand(a *app) *cobra.Command {
	var options pullOptions
	const examples = `  hansard agent pull ./reviewer      # a folder with agents/, skills/ and extensions.yaml
  hansard agent pull ./reviewer --scope project --dry-run
  hansard agent pull reviewer --remove`
	pull := &cobra.Command{
		Use: "pull DIR", Args: cobra.ExactArgs(1), Example: examples,
		Short: "Install a bundle, after showing what it would let Goose run",
		RunE: func(command *cobra.Command, args []string) error {
			return runPull(command.Context(), a, args[0], options)
		},
	}
	options.add(pull)
	pull.Flags().BoolVarP(&options.yes, "yes", "y", false, "do not ask")
	command := &cobra.Command{Use: "agent", GroupID: groupGoose, Short: "Install an agent profile, skills and MCP extensions into Goose", Example: examples}
	command.AddCommand(pull)
	return command
}

func runPull(ctx context.Context, a *app, dir string, options pullOptions) error {
	name, err := bundle.NameOf(dir)
	if err != nil {
		return err
	}
	target, err := options.target(ctx, a)
	if err != nil {
		return err
	}
	if options.remove {
		return options.uninstall(a, name, target)
	}
	loaded, err := bundle.Load(dir)
	if err != nil {
		return err
	}
	plan, err := bundle.Install(loaded, target)
	if err != nil {
		return err
	}
	if len(plan.Changes) > 0 {
		describeBundle(a, loaded, plan)
		if !options.yes && !options.dryRun {
			if err := a.questions(ctx).require("Install it?"); err != nil {
				return err
			}
		}
	}
	return options.carryOut(a, plan)
}

func describeBundle(a *app, loaded *bundle.Bundle, plan *bundle.Plan) {
	a.notef("%s has %s of instructions and code for Goose.", loaded.Name, terminal.Plural(len(loaded.Files), "file"))
	if len(plan.Runs) == 0 {
		a.notef("It adds no command that Goose would run by itself.")
		return
	}
	a.notef("It lets Goose run or reach, with your rights:")
	for _, run := range plan.Runs {
		a.notef("  %s", terminal.Line(run))
	}
}
