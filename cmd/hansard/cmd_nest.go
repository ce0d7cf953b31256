package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"hansard/internal/config"
	"hansard/internal/terminal"
	"hansard/memory/nest"
)

func init() { verbs = append(verbs, newNestCommand) }

func newNestCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "nest", GroupID: groupGoose,
		Short: "Keep a folder of knowledge that Goose reads in every session there",
		Example: `  hansard nest init && cd ~/.goose/nest && goose
  hansard nest check`,
	}
	add := func(name, short string, run func(a *app, dir string, asJSON bool) error) {
		var asJSON bool
		verb := &cobra.Command{
			Use: name + " [DIR]", Short: short, Args: cobra.MaximumNArgs(1),
			Example: fmt.Sprintf("  hansard nest %s\n  hansard nest %[1]s ~/work/notes", name),
			RunE: func(_ *cobra.Command, args []string) error {
				dir, err := nestDir(args, name != "init")
				if err != nil {
					return err
				}
				return run(a, dir, asJSON)
			},
		}
		addJSONFlag(verb, &asJSON)
		command.AddCommand(verb)
	}
	add("init", "Make a nest, by default ~/.goose/nest; it never overwrites a file", runNestInit)
	add("catalog", "Bring CATALOG.md up to date", runNestCatalog)
	add("check", "Report each broken convention, with file and line", runNestCheck)
	return command
}

// nestDir is the folder that was named, else the nest around the current folder if that counts, else the default one.
func nestDir(args []string, around bool) (string, error) {
	if len(args) > 0 {
		return config.Absolute(args[0])
	}
	for dir, _ := os.Getwd(); around && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if nest.Is(dir) {
			return dir, nil
		}
	}
	return nest.DefaultDir()
}

func runNestInit(a *app, dir string, asJSON bool) error {
	home, err := config.Home()
	if err != nil {
		return err
	}
	made, err := nest.Init(dir, stableExecutable())
	if err != nil {
		return err
	}
	if err := nest.Remember(home, dir); err != nil {
		return err
	} else if asJSON {
		return terminal.JSON(a.out, made)
	}
	a.out.Printf("Nest in %s: %s made, %d kept as they were\n", terminal.Line(dir), terminal.Plural(len(made.Created), "file"), len(made.Kept))
	if problems, _ := nest.Check(dir); len(problems) > 0 {
		a.notef("`hansard nest check %s` has %s to report.", dir, terminal.Plural(len(problems), "problem"))
	}
	a.notef("Start Goose in that folder to use it.")
	return nil
}

func runNestCatalog(a *app, dir string, asJSON bool) error {
	result, err := nest.Catalog(dir)
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		a.notef("warning: %s", warning)
	}
	if result.LeftOut > 0 {
		a.notef("warning: the catalog is full, and leaves out %s", terminal.Plural(result.LeftOut, "document"))
	}
	if asJSON {
		return terminal.JSON(a.out, result)
	}
	state := "unchanged"
	if result.Changed {
		state = "written"
	}
	a.out.Printf("%s: %s, %s\n", terminal.Line(result.Path), terminal.Plural(result.Documents, "document"), state)
	return nil
}

func runNestCheck(a *app, dir string, asJSON bool) error {
	problems, err := nest.Check(dir)
	switch {
	case err != nil:
		return err
	case asJSON:
		err = terminal.JSON(a.out, append([]nest.Problem{}, problems...))
	case len(problems) == 0:
		a.out.Printf("%s keeps every convention\n", terminal.Line(dir))
	default:
		for _, problem := range problems {
			a.out.Printf("%s\n", terminal.Line(problem.String()))
		}
	}
	if broken := slices.DeleteFunc(problems, func(p nest.Problem) bool { return p.Warning }); len(broken) > 0 {
		return fmt.Errorf("%s: %s", dir, terminal.Plural(len(broken), "broken convention"))
	}
	return err
}
