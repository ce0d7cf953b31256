package main

import (
	"cmp"
	"context"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"hansard/internal/config"
	"hansard/internal/mcp"
)

func init() { verbs = append(verbs, newMCPCommand) }

// A tool call waits this long for the latest turns to be archived, and then answers without them.
const freshnessWait = 10 * time.Second

func newMCPCommand(a *app) *cobra.Command {
	var recall string
	command := &cobra.Command{
		Use: "mcp", GroupID: groupGoose, Args: cobra.NoArgs,
		Short: "Serve the archive to an agent, over standard input and output",
		Example: `  hansard setup goose                           # have Goose start it in every session
  goose session --with-extension 'hansard mcp'  # or in just one`,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := checkRecallFlag(recall); err != nil {
				return err
			}
			open := func(ctx context.Context) (mcp.Access, error) { return recallAccess(ctx, &app{out: a.out}, recall) }
			return mcp.NewServer(currentVersion(), open).Run(command.Context(), &sdk.StdioTransport{})
		},
	}
	addRecallFlag(command, &recall)
	return command
}

// recallAccess takes an app of its own, because tool calls run side by side.
func recallAccess(ctx context.Context, a *app, recall string) (mcp.Access, error) {
	if err := a.load(); err != nil {
		return mcp.Access{}, err
	}
	waiting, cancel := context.WithTimeout(ctx, freshnessWait)
	defer cancel()
	_ = a.takeNewTurns(waiting) // what is archived can be read even if Goose's store cannot
	return mcp.Access{Archive: a.archive, All: cmp.Or(recall, a.config.Recall) == config.RecallAll, AskFolder: askFolder(a.home)}, nil
}

func addRecallFlag(command *cobra.Command, recall *string) {
	command.Flags().StringVar(recall, "recall", "", "the `reach` of Goose's searches: project or all; by default what the settings say")
}

func checkRecallFlag(recall string) error {
	if recall != "" && recall != config.RecallProject && recall != config.RecallAll {
		return usagef("--recall is %q; use %s or %s", recall, config.RecallProject, config.RecallAll)
	}
	return nil
}
