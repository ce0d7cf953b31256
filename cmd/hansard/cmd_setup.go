package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"hansard/internal/bundle"
	"hansard/internal/config"
)

func init() { verbs = append(verbs, newSetupCommand) }

func newSetupCommand(a *app) *cobra.Command {
	var options installOptions
	var recall string
	const examples = `  hansard setup goose
  hansard setup goose --recall all       # let Goose search every project's sessions
  hansard setup goose --scope project --dry-run
  hansard setup goose --remove`
	goose := &cobra.Command{
		Use: "goose", Args: cobra.NoArgs, Example: examples,
		Short: "Install the hooks, the MCP extension, a recall skill and an archivist agent",
		RunE:  func(command *cobra.Command, _ []string) error { return runSetup(command.Context(), a, options, recall) },
	}
	options.add(goose)
	addRecallFlag(goose, &recall)
	command := &cobra.Command{Use: "setup", GroupID: groupGoose, Short: "Let Goose feed the archive and recall from it", Example: examples}
	command.AddCommand(goose)
	return command
}

func runSetup(ctx context.Context, a *app, options installOptions, recall string) error {
	if err := checkRecallFlag(recall); err != nil {
		return err
	}
	target, err := options.target(ctx, a)
	if err != nil {
		return err
	}
	if options.remove {
		return options.uninstall(a, bundle.BuiltinName, target)
	}
	mcpFlags := []string{"--recall", recall}
	if recall == "" {
		mcpFlags = nil
	}
	plan, err := planSetup(target, mcpFlags)
	if err != nil {
		return err
	}
	if err := options.carryOut(a, plan); err != nil || options.dryRun {
		return err
	}
	a.notef("New Goose sessions are archived as they go, and can recall earlier ones. `hansard doctor` checks it all.")
	return nil
}

func planSetup(target bundle.Target, mcpFlags []string) (*bundle.Plan, error) {
	home, err := config.Home()
	if err != nil {
		return nil, err
	}
	env := map[string]string{}
	if os.Getenv("HANSARD_HOME") != "" {
		env["HANSARD_HOME"] = home // Goose Desktop, or another shell, would not have it
	}
	builtin, err := bundle.Builtin(stableExecutable(), env, mcpFlags...)
	if err != nil {
		return nil, err
	}
	return bundle.Install(builtin, target)
}
