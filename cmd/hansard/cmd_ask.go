package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"hansard/internal/config"
	"hansard/internal/drive"
	"hansard/internal/links"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newAskCommand) }

const askInstructions = `Answer the question from the hansard archive of earlier Goose sessions, and from nothing else.
Search it with a few distinctive words, try others if nothing comes back, and read around a match before you rely on it.
Be brief. Cite each claim as (conversation id, revision, message number). If the archive does not hold the answer, say so.`

type askOptions struct {
	drive.Options
	continued, asJSON bool
}

func newAskCommand(a *app) *cobra.Command {
	var options askOptions
	command := &cobra.Command{
		Use: "ask QUESTION", GroupID: groupGoose, Args: cobra.MinimumNArgs(1),
		Short: "Have Goose answer a question from the whole archive, with citations",
		Example: `  hansard ask "Why did we round prices half up?"
  hansard ask --continue "Which commit was that?"
  hansard ask --provider ollama --model qwen3 "What did I work on last week?"`,
		RunE: a.brief(func(ctx context.Context, args []string) error {
			return runAsk(ctx, a, strings.Join(args, " "), options)
		}),
	}
	command.Flags().BoolVarP(&options.continued, "continue", "c", false, "follow up the latest question")
	addModelFlags(command, &options.Options)
	addJSONFlag(command, &options.asJSON)
	return command
}

// askFolder is where questions run. In a project's folder they would get its hints and plugins,
// and their answers, which draw on every project, would become that project's to recall.
func askFolder(home string) string {
	return filepath.Join(links.Resolve(home), "ask") // as Goose will store it
}

func runAsk(ctx context.Context, a *app, question string, options askOptions) error {
	question, err := readPrompt(question)
	if err != nil {
		return err
	}
	goose, err := drive.Find()
	if err != nil {
		return err
	}
	a.warnIfStale(ctx, a.takeNewTurns(ctx))
	session, err := askSession(ctx, a, goose, question, options)
	if err != nil {
		return err
	}
	// Without the label, Goose would take a question that starts with a path for one of its commands.
	answer, err := a.send(ctx, session, "Question: "+question, options.asJSON)
	if err != nil || !options.asJSON {
		return err
	}
	return terminal.JSON(a.out, map[string]string{"session_id": session.ID(), "answer": answer})
}

func askSession(ctx context.Context, a *app, goose drive.Goose, question string, options askOptions) (*drive.Session, error) {
	if err := os.MkdirAll(filepath.Join(a.home, "ask"), 0o700); err != nil {
		return nil, err
	}
	options.Dir, options.Progress = askFolder(a.home), a.progressOfGoose()
	options.System = strings.TrimSpace(askInstructions + "\n" + options.System)
	options.OnlyExtension = []string{stableExecutable(), "mcp", "--recall", config.RecallAll}
	// Goose's other modes skip tools or stop to ask, and ours only read.
	options.Env = []string{"GOOSE_MODE=auto", "HANSARD_HOME=" + a.home}
	if !options.continued {
		return goose.Start("Ask: "+terminal.Fit(question, 50), options.Options), nil
	}
	asked, err := goose.List(ctx, options.Dir)
	for _, session := range asked {
		if session.Folder == options.Dir {
			return goose.Continue(session.ID, options.Options), nil
		}
	}
	return nil, cmp.Or(err, errors.New("there is no question to follow up: ask one without --continue"))
}
