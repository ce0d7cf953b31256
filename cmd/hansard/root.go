package main

import (
	"strings"

	"github.com/spf13/cobra"

	"hansard/internal/terminal"
)

// Help lists the verbs in these groups.
const (
	groupRead  = "read"
	groupKeep  = "keep"
	groupGoose = "goose"
)

// verbs is filled by each verb's own file.
var verbs []func(*app) *cobra.Command

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "hansard",
		Short: "A permanent, searchable record of everything the Goose agent did",
		Example: `  hansard import                  # archive and index Goose's sessions
  hansard search parseConfig      # find where it was said or run
  hansard show last               # read the latest conversation
  hansard usage --by model        # see tokens and cost`,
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
		command.Args, command.RunE = refuseUnknownChild, func(command *cobra.Command, _ []string) error { return command.Help() }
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

func refuseUnknownChild(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return usagef("unknown command %q: use %s", args[0], strings.Join(describeEach(command.Commands(), (*cobra.Command).Name), ", "))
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
