package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/blank"
	"hansard/internal/query"
	"hansard/internal/remote"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newForgetCommand) }

type forgetOptions struct{ text, related, yes, dryRun, asJSON bool }

func newForgetCommand(a *app) *cobra.Command {
	var options forgetOptions
	command := &cobra.Command{
		Use: "forget [ID|PATH…]", GroupID: groupKeep,
		Short: "Remove conversations or memory files for good, or blank a secret everywhere",
		Example: `  hansard forget last
  hansard forget 3f9a2c --related --yes
  hansard forget ~/work/.goosehints
  hansard forget --text
  pbpaste | hansard forget --text --yes`,
		RunE: a.brief(func(ctx context.Context, args []string) error {
			defer noteUnfinishedForget(ctx, a)
			switch {
			case options.text && (len(args) > 0 || options.related):
				return usagef("--text takes no argument and no --related: it asks for the secret, which so stays out of your shell's history")
			case options.text:
				return runForgetText(ctx, a, options)
			case len(args) == 0:
				return usagef("name a conversation or memory file, or give --text")
			}
			return runForget(ctx, a, args, options)
		}),
	}
	flags := command.Flags()
	flags.BoolVar(&options.text, "text", false, "read one secret from a prompt or stdin, and blank it in every conversation")
	flags.BoolVar(&options.related, "related", false, "also forget forks and children, without asking about them")
	flags.BoolVarP(&options.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&options.dryRun, "dry-run", false, "say what would be forgotten, and change nothing")
	addJSONFlag(command, &options.asJSON)
	return command
}

func noteUnfinishedForget(ctx context.Context, a *app) {
	if ctx.Err() != nil && a.archive.Archive.Forgetting() {
		a.notef("Forgetting has begun and cannot be called off. The next command finishes it.")
	}
}

// forgetReport has ids alone: what is forgotten should not live on in a script's output.
type forgetReport struct {
	Forgotten []string `json:"forgotten"`
	Blanked   []string `json:"blanked"`
	// Kept are forks and children that were not forgotten.
	Kept   []string `json:"kept"`
	DryRun bool     `json:"dry_run,omitempty"`
}

func runForget(ctx context.Context, a *app, names []string, options forgetOptions) error {
	named, related, err := a.archive.ToForget(ctx, names)
	if errors.Is(err, query.ErrNotFound) {
		return fmt.Errorf("%w, and `hansard memory list` shows the memory files", err)
	} else if err != nil {
		return err
	}
	listToForget(a, "To forget, with every revision and copy:", named)
	listToForget(a, "Forks and children, which may repeat the same words:", related)
	questions := a.questions(ctx)
	ask := !options.yes && !options.dryRun
	if ask && len(related) > 0 && !options.related {
		if options.related, err = questions.confirm("Forget the forks and children too?"); err != nil {
			return err
		}
	}
	if options.related {
		named, related = append(named, related...), nil
	}
	if ask {
		if err := questions.require(fmt.Sprintf("Forget %s? This cannot be undone.", countKinds(named))); err != nil {
			return err
		}
	}
	var logs []archive.LogID
	for _, target := range named {
		logs = append(logs, target.Logs...)
	}
	var done importer.Forgotten
	if !options.dryRun {
		if done, err = a.archive.Forget(ctx, logs); err != nil {
			return err
		}
	}
	if len(related) > 0 {
		defer a.notef("To forget the forks and children too: hansard forget %s", strings.Join(idsOf(related), " "))
	}
	return finishForget(a, options, forgetReport{Forgotten: idsOf(named), Blanked: []string{}, Kept: idsOf(related)}, countKinds(named), done)
}

func runForgetText(ctx context.Context, a *app, options forgetOptions) error {
	questions := a.questions(ctx)
	if !questions.onTerminal && !options.yes && !options.dryRun {
		return usagef("stdin holds the secret and so cannot answer a question: add --yes, or --dry-run to see where it is")
	}
	text, err := questions.secret("Secret to forget (not shown): ", blank.MaxLength)
	if err != nil {
		return err
	}
	secrets, err := blank.Spellings(text)
	if err != nil {
		return usageError{err}
	}
	holders, known, err := a.archive.Holding(ctx, text, secrets)
	if err != nil {
		return err
	}
	if listToForget(a, "The text is in:", holders); len(holders) == 0 {
		a.notef("No conversation or memory file in the archive has this text. It must match exactly, in case too.")
	}
	if !options.yes && !options.dryRun {
		if err := questions.require("Blank it everywhere, now and in later imports? This cannot be undone."); err != nil {
			return err
		}
	}
	var done importer.Forgotten
	if !options.dryRun && !known {
		if done, err = a.archive.ForgetText(ctx, secrets); err != nil {
			return err
		}
	}
	what := "the text in " + countKinds(holders) + " and in later imports"
	return finishForget(a, options, forgetReport{Forgotten: []string{}, Blanked: idsOf(holders), Kept: []string{}}, what, done)
}

func finishForget(a *app, options forgetOptions, report forgetReport, what string, done importer.Forgotten) error {
	switch report.DryRun = options.dryRun; {
	case options.asJSON:
		if err := terminal.JSON(a.out, report); err != nil {
			return err
		}
	case options.dryRun:
		a.out.Printf("Dry run: would forget %s\n", what)
	default:
		a.out.Printf("Forgot %s\n", what)
		a.notef("Goose's own files and your backups are as they were.")
	}
	if !options.dryRun {
		a.noteForgetToSync()
	}
	if len(done.Unreadable) > 0 {
		return fmt.Errorf("these logs could not be looked into, and will be once they can be read:\n%w", errors.Join(done.Unreadable...))
	}
	return nil
}

func listToForget(a *app, heading string, targets []query.Target) {
	const shown = 30
	if len(targets) > 0 {
		a.notef("%s", heading)
	}
	for _, t := range targets[:min(len(targets), shown)] {
		a.notef("  %s  %s  %s  (%s)", t.ID, terminal.Time(t.LastActiveAt), terminal.Fit(terminal.Title(t.Title), 80), terminal.Line(t.Machine))
	}
	if len(targets) > shown {
		a.notef("  and %d more, which --dry-run --json lists", len(targets)-shown)
	}
}

func countKinds(targets []query.Target) string {
	conversations := len(slices.DeleteFunc(slices.Clone(targets), query.Target.IsMemory))
	switch files := terminal.Plural(len(targets)-conversations, "memory file"); conversations {
	case len(targets):
		return terminal.Plural(conversations, "conversation")
	case 0:
		return files
	default:
		return terminal.Plural(conversations, "conversation") + " and " + files
	}
}

func idsOf(targets []query.Target) []string {
	return describeEach(targets, func(target query.Target) string { return target.ID })
}

// noteForgetToSync leaves the network to sync, so that forget works offline.
func (a *app) noteForgetToSync() {
	if remotes, err := remote.List(a.home); err != nil || len(remotes) > 0 {
		_ = remote.SetDue(a.home) // without it the watcher syncs a few minutes later
		a.notef("Run `hansard sync` to remove it from the remotes too; a running watcher does that by itself. Other machines follow when they sync.")
	}
}
