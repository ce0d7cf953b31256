// Command hansard keeps a permanent, searchable record of everything the Goose agent did.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"hansard/index"
	"hansard/internal/terminal"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitPartial     = 3
	exitInterrupted = 130
)

// errPartial ends a command that did its work but met damage, which it has reported.
var errPartial = errors.New("done, with damage")

// usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Help lists the verbs in these groups.
const (
	groupRead  = "read"
	groupKeep  = "keep"
	groupGoose = "goose"
)

// verbs is filled by each verb's own file.
var verbs []func(*app) *cobra.Command

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the process at once, which the archive survives.
	context.AfterFunc(ctx, stop)

	// Only Bleve logs this way, of faults that are mended without the person's help.
	log.SetOutput(io.Discard)

	a := &app{out: terminal.New(os.Stdout)}
	command, err := newRoot(a).ExecuteContextC(ctx)
	if closeErr := a.out.Close(); err == nil {
		err = closeErr
	}
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errPartial):
		return exitPartial
	case ctx.Err() != nil:
		a.notef("hansard: interrupted; nothing that was archived is lost")
		return exitInterrupted
	case misused || !a.started || errors.Is(err, index.ErrBadQuery):
		a.notef("hansard: %v\nSee `%s --help`.", err, command.CommandPath())
		return exitUsage
	}
	a.notef("hansard: %v", err)
	return exitFailed
}

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "hansard",
		Short: "A permanent, searchable record of everything the Goose agent did",
		Example: `  hansard import                  archive and index Goose's sessions
  hansard search parseConfig      find where it was said or run
  hansard show last               read the latest conversation
  hansard usage --by model        see tokens and cost`,
		Version: currentVersion(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetUsageTemplate(usageTemplate)
	root.AddGroup(
		&cobra.Group{ID: groupRead, Title: "Find and read:"},
		&cobra.Group{ID: groupKeep, Title: "Keep the archive:"},
		&cobra.Group{ID: groupGoose, Title: "Work with Goose:"},
	)
	for _, verb := range verbs {
		root.AddCommand(verb(a))
	}
	markStart(a, root)
	return root
}

// markStart tells cobra's own errors, which are all of usage, from those of a verb that began its work.
// It also makes an unknown subcommand an error, which cobra does only at the top, and names the arguments that a verb takes.
func markStart(a *app, command *cobra.Command) {
	if run := command.RunE; run != nil {
		command.RunE = func(command *cobra.Command, args []string) error {
			a.started = true
			return run(command, args)
		}
	} else if command.HasParent() && command.Run == nil {
		command.Args, command.RunE = cobra.NoArgs, func(command *cobra.Command, _ []string) error { return command.Help() }
	}
	if check := command.Args; check != nil && !command.HasSubCommands() {
		command.Args = func(command *cobra.Command, args []string) error {
			if check(command, args) != nil {
				return usagef("got %s; the form is `%s`", terminal.Plural(len(args), "argument"), command.UseLine())
			}
			return nil
		}
	}
	for _, child := range command.Commands() {
		markStart(a, child)
	}
}

const usageTemplate = `{{if .HasExample}}Examples:
{{.Example}}

{{end}}Usage:
  {{if .HasAvailableSubCommands}}{{.CommandPath}} COMMAND{{else}}{{.UseLine}}{{end}}
{{- $commands := .Commands}}{{range $group := .Groups}}

{{.Title}}{{range $commands}}{{if and (eq .GroupID $group.ID) .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{end}}{{if .HasAvailableSubCommands}}

{{if .Groups}}More:{{else}}Commands:{{end}}{{range $commands}}{{if and (eq .GroupID "") .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{end}}{{if .HasAvailableFlags}}

Flags:
{{.Flags.FlagUsages | trimTrailingWhitespaces}}{{end}}
`
