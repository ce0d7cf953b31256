package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"hansard/internal/durable"
	"hansard/internal/export"
	"hansard/internal/query"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newExportCommand) }

type exportOptions struct {
	filterFlags
	export.Options
	format, file, folder string
	all, force, asJSON   bool
}

func newExportCommand(a *app) *cobra.Command {
	var options exportOptions
	command := &cobra.Command{
		Use: "export [ID…]", GroupID: groupRead,
		Short: "Write conversations as Markdown, HTML, JSON or JSON Lines, with secrets masked",
		Example: `  hansard export last > talk.md
  hansard export 3fa9 --output talk.html
  hansard export --folder . --since 30d --format jsonl
  hansard export --all --to ./conversations`,
		RunE: a.brief(func(ctx context.Context, ids []string) error { return runExport(ctx, a, ids, options) }),
	}
	options.add(command)
	flags := command.Flags()
	flags.StringVarP(&options.format, "format", "f", "", "the `format`: markdown, html, json or jsonl (by default as --output ends, else markdown)")
	flags.StringVarP(&options.file, "output", "o", "", "write to this `file` instead of stdout")
	flags.StringVar(&options.folder, "to", "", "write a file for each conversation into this `folder`")
	flags.BoolVar(&options.force, "force", false, "replace files that exist")
	flags.BoolVar(&options.all, "all", false, "export every conversation")
	flags.BoolVar(&options.Reveal, "reveal", false, "do not mask keys, tokens and passwords")
	flags.BoolVar(&options.NoChildren, "no-children", false, "leave out the conversations of sub-agents")
	flags.Var(atLeast{1, &options.Version.Revision}, "revision", "export only what revision `N` held")
	flags.BoolVar(&options.asJSON, "json", false, "the same as --format json")
	command.MarkFlagsMutuallyExclusive("output", "to")
	command.MarkFlagsMutuallyExclusive("format", "json")
	return command
}

func (o *exportOptions) chooseFormat() (err error) {
	if o.asJSON {
		o.format = string(export.JSON)
	}
	byName, _ := export.ParseFormat(filepath.Ext(o.file))
	o.Format, err = export.ParseFormat(cmp.Or(o.format, string(byName), string(export.Markdown)))
	return err
}

func runExport(ctx context.Context, a *app, ids []string, options exportOptions) error {
	if options.Version.Revision > 0 && len(ids) != 1 {
		return usagef("--revision needs one ID")
	}
	if err := options.chooseFormat(); err != nil {
		return usageError{err}
	}
	chosen, err := chooseExports(ctx, a, ids, options)
	if err != nil {
		return err
	}
	if len(chosen) == 0 {
		a.notef("No conversation passes these filters. Try fewer, or run `hansard import`.")
	}
	if !options.NoChildren {
		chosen = export.Roots(chosen)
	}
	ids = describeEach(chosen, func(c query.Conversation) string { return c.ID })
	var totals export.Totals
	switch {
	case options.folder != "":
		totals, err = exportEach(ctx, a, chosen, options)
	case options.file != "" && options.file != "-":
		totals, err = exportFile(ctx, a, options.file, options, ids...)
	default:
		options.NoData = a.out.IsTerminal && options.Format == export.Markdown
		totals, err = export.Write(ctx, a.out, a.archive, options.Options, ids...)
	}
	if err != nil {
		return err
	}
	return noteExport(a, totals, cmp.Or(options.folder, options.file, "-"))
}

func noteExport(a *app, totals export.Totals, target string) error {
	if target != "-" {
		a.notef("Wrote %s with %s to %s.", terminal.Plural(totals.Conversations, "conversation"), terminal.Plural(totals.Messages, "message"), target)
	}
	if totals.Masked > 0 {
		a.notef("Secrets were masked in %s; --reveal keeps them.", terminal.Plural(totals.Masked, "text"))
	}
	if totals.Lost > 0 {
		a.notef("warning: the export lacks %s, because the archive is damaged; run `hansard verify`", terminal.Plural(totals.Lost, "message"))
		return errPartial
	}
	return nil
}

// chooseExports finds every conversation before anything is written.
func chooseExports(ctx context.Context, a *app, ids []string, options exportOptions) (chosen []query.Conversation, err error) {
	filter, err := options.parse()
	if err != nil {
		return nil, err
	}
	if byFilter := options.all || options.filterFlags != (filterFlags{}); byFilter == (len(ids) > 0) {
		return nil, usagef("choose conversations either by ID, or with filters or --all")
	} else if byFilter {
		return a.archive.List(ctx, filter, query.Page{Order: "oldest"})
	}
	seen := map[string]bool{}
	for _, id := range ids {
		found, err := a.archive.Find(ctx, id)
		if err != nil {
			return nil, err
		}
		if !seen[found.ID] {
			chosen, seen[found.ID] = append(chosen, found), true
		}
	}
	return chosen, nil
}

func exportEach(ctx context.Context, a *app, chosen []query.Conversation, options exportOptions) (sum export.Totals, err error) {
	pathOf := func(c query.Conversation) string { return filepath.Join(options.folder, options.Format.FileName(c)) }
	for _, c := range chosen {
		if err := options.mayWrite(pathOf(c)); err != nil {
			return sum, err
		}
	}
	if err := os.MkdirAll(options.folder, 0o700); err != nil {
		return sum, err
	}
	progress, finish := terminal.Progress("Exporting")
	defer finish()
	for i, c := range chosen {
		totals, err := exportFile(ctx, a, pathOf(c), options, c.ID)
		if err != nil {
			return sum, err
		}
		sum.Conversations += totals.Conversations
		sum.Messages += totals.Messages
		sum.Masked += totals.Masked
		sum.Lost += totals.Lost
		progress(i+1, len(chosen))
	}
	return sum, nil
}

func (o *exportOptions) mayWrite(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file: name one, or redirect stdout", path)
	case !o.force:
		return fmt.Errorf("%s exists; --force replaces it", path)
	}
	return nil
}

// exportFile writes aside, so that a failure leaves no half of a file. It can be made again, and so is not flushed.
func exportFile(ctx context.Context, a *app, path string, options exportOptions, ids ...string) (totals export.Totals, err error) {
	if err := options.mayWrite(path); err != nil {
		return totals, err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), durable.TempPattern)
	if err != nil {
		return totals, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(temp.Name())
	totals, err = export.Write(ctx, temp, a.archive, options.Options, ids...)
	if err = errors.Join(err, temp.Close()); err != nil {
		return totals, err
	}
	return totals, os.Rename(temp.Name(), path)
}
