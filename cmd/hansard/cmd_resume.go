package main

import (
	"context"

	"github.com/spf13/cobra"

	"hansard/importer"
	"hansard/internal/bundle"
	"hansard/internal/drive"
	"hansard/internal/resume"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newResumeCommand) }

type resumeOptions struct {
	drive.Options
	revision        int
	text            string
	hasText, asJSON bool
}

func newResumeCommand(a *app) *cobra.Command {
	var options resumeOptions
	command := &cobra.Command{
		Use: "resume ID", GroupID: groupGoose, Args: cobra.ExactArgs(1),
		Short: "Continue a conversation in Goose, even one that Goose has lost",
		Example: `  hansard resume last
  hansard resume 3f9a --text 'Now add the tests'
  hansard resume 3f9a --revision 2 --provider ollama --model qwen3`,
	}
	command.RunE = a.brief(func(ctx context.Context, args []string) error {
		options.hasText = command.Flags().Changed("text")
		return runResume(ctx, a, args[0], options)
	})
	command.Flags().Var(atLeast{1, &options.revision}, "revision", "go on from revision `N`; history lists them")
	command.Flags().StringVarP(&options.text, "text", "t", "", "send this `prompt`, print the reply and end; - reads it from standard input")
	addModelFlags(command, &options.Options)
	addJSONFlag(command, &options.asJSON)
	return command
}

func runResume(ctx context.Context, a *app, id string, options resumeOptions) (err error) {
	if options.hasText {
		if options.text, err = readPrompt(options.text); err != nil {
			return err
		}
	} else if options.asJSON {
		return usagef("--json needs --text")
	}
	goose, err := drive.Find()
	if err != nil {
		return err
	}
	a.warnIfStale(ctx, a.importQuietly(ctx, importer.Options{}))
	user, _ := bundle.UserTarget(true) // with no home folder there are no settings to read
	point, err := resume.Resumer{Archive: a.archive, Goose: goose, Mode: user.Mode()}.Prepare(ctx, id, options.revision)
	if err != nil {
		return err
	}
	for _, note := range point.Notes {
		a.notef("%s", note)
	}
	options.Dir, options.Progress = point.Folder, a.progressOfGoose()
	session := goose.Continue(point.SessionID, options.Options)
	if !options.hasText {
		err := session.Attach()
		ctx = context.WithoutCancel(ctx) // a Ctrl-C meanwhile was meant for Goose
		a.warnIfStale(ctx, a.takeNewTurns(ctx))
		return err
	}
	reply, err := a.send(ctx, session, options.text, options.asJSON)
	if err != nil || !options.asJSON {
		return err
	}
	return terminal.JSON(a.out, struct {
		resume.Point
		Reply string `json:"reply"`
	}{point, reply})
}
