package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hansard/internal/config"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newConfigCommand) }

func newConfigCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "config", GroupID: groupKeep, Short: "Show and change the settings",
		Example: "  hansard config show\n  hansard config sources enable goose",
	}
	unfollow := &cobra.Command{
		Use: "unfollow PLACE…", Args: cobra.MinimumNArgs(1), Short: "Drop a remembered store, path or hint file name",
		Example: "  hansard config unfollow /mnt/backup/goose",
		RunE:    a.configuring(func(places []string) error { return runUnfollow(a, places) }),
	}
	command.AddCommand(newConfigShowCommand(a), newSourcesCommand(a), unfollow)
	return command
}

// configuring makes the RunE of a verb that must not remember its environment, since it changes what is followed.
func (a *app) configuring(run func(args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		if err := a.load(); err != nil {
			return err
		}
		return run(args)
	}
}

func newConfigShowCommand(a *app) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "show", Args: cobra.NoArgs, Short: "Print the settings in force and the remembered places",
		Example: "  hansard config show --json",
		RunE:    a.brief(func(context.Context, []string) error { return runConfigShow(a, asJSON) }),
	}
	addJSONFlag(command, &asJSON)
	return command
}

func runConfigShow(a *app, asJSON bool) error {
	if err := a.config.CheckSources(a.home, harnessNames()); err != nil {
		return err
	}
	seen, err := config.LoadSeen(a.home)
	if err != nil {
		return err
	}
	if asJSON {
		return terminal.JSON(a.out, struct {
			Home       string      `json:"home"`
			File       string      `json:"file"`
			Automatic  bool        `json:"automatic"`
			Sources    []string    `json:"sources"`
			Exclude    []string    `json:"exclude"`
			Recall     string      `json:"recall"`
			Remembered config.Seen `json:"remembered"`
		}{a.home, config.Path(a.home), a.config.Automatic(), a.followedNames(), append([]string{}, a.config.Exclude...), a.config.Recall, seen})
	}
	a.field("home", a.home)
	a.field("file", config.Path(a.home))
	a.field("sources", a.describeSources())
	a.field("exclude", a.config.Exclude...)
	a.field("recall", a.config.Recall)
	a.field("stores", seen.Stores...)
	a.field("goose roots", seen.GooseRoots...)
	a.field("config homes", seen.ConfigHomes...)
	a.field("MOIM files", seen.MOIMFiles...)
	a.field("hint names", seen.HintNames...)
	a.field("projects", seen.Projects...)
	return nil
}

// field prints values under one label, a line each.
func (a *app) field(label string, values ...string) {
	for _, value := range values {
		a.out.Printf("%s %s\n", a.out.Paint(terminal.Dim, fmt.Sprintf("%-12s", label)), terminal.Line(value))
		label = ""
	}
}

func (a *app) followedNames() []string {
	return slices.DeleteFunc(harnessNames(), func(name string) bool { return !a.config.SourceEnabled(name) })
}

func (a *app) describeSources() string {
	switch names := strings.Join(a.followedNames(), ", "); {
	case a.config.Automatic():
		return "automatic (" + names + ")"
	case names == "":
		return "custom (none)"
	default:
		return "custom (" + names + ")"
	}
}

func newSourcesCommand(a *app) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "sources", Short: "Choose the harnesses to follow",
		Example: "  hansard config sources list\n  hansard config sources disable goose\n  hansard config sources auto",
	}
	list := &cobra.Command{
		Use: "list", Args: cobra.NoArgs, Short: "List the harnesses and their stores", Example: "  hansard config sources list",
		RunE: a.brief(func(context.Context, []string) error { return runSourcesList(a, asJSON) }),
	}
	addJSONFlag(list, &asJSON)
	choose := func(verb, short string, enable bool) *cobra.Command {
		return &cobra.Command{
			Use: verb + " NAME…", Args: cobra.MinimumNArgs(1), ValidArgs: harnessNames(), Short: short + ", and make the list custom",
			Example: "  hansard config sources " + verb + " goose",
			RunE:    a.configuring(func(names []string) error { return runSourcesChoose(a, names, enable) }),
		}
	}
	command.AddCommand(list, choose("enable", "Follow a harness", true), choose("disable", "Stop following a harness", false), &cobra.Command{
		Use: "auto", Args: cobra.NoArgs, Short: "Follow every harness that is found", Example: "  hansard config sources auto",
		RunE: a.configuring(func([]string) error { return setSources(a, nil) }),
	})
	return command
}

func runSourcesList(a *app, asJSON bool) error {
	type listed struct {
		Name      string   `json:"name"`
		Enabled   bool     `json:"enabled"`
		Automatic bool     `json:"automatic"`
		Stores    []string `json:"stores"`
	}
	if err := a.config.CheckSources(a.home, harnessNames()); err != nil {
		return err
	}
	seen, err := config.LoadSeen(a.home)
	if err != nil {
		return err
	}
	var all []listed
	var rows [][]string
	for _, source := range harnesses(seen.Stores...) {
		entry := listed{source.Name(), a.config.SourceEnabled(source.Name()), a.config.Automatic(), []string{}}
		for _, store := range source.Stores() {
			if store.Stat().Exists {
				entry.Stores = append(entry.Stores, store.Path())
			}
		}
		state, stores := "disabled", "none found"
		if entry.Enabled {
			state = "enabled"
		}
		if len(entry.Stores) > 0 {
			stores = strings.Join(entry.Stores, ", ")
		}
		all, rows = append(all, entry), append(rows, []string{entry.Name, state, stores})
	}
	if asJSON {
		return terminal.JSON(a.out, all)
	}
	a.out.Printf("Sources: %s\n", a.describeSources())
	a.out.Table([]terminal.Column{{Title: "SOURCE"}, {Title: "STATE"}, {Title: "STORES"}}, rows)
	return nil
}

func runSourcesChoose(a *app, names []string, enable bool) error {
	for _, name := range names {
		if !slices.Contains(harnessNames(), name) {
			return usagef("unknown source %q: use %s", name, strings.Join(harnessNames(), ", "))
		}
	}
	return setSources(a, slices.DeleteFunc(harnessNames(), func(name string) bool {
		if slices.Contains(names, name) {
			return !enable
		}
		return !a.config.SourceEnabled(name)
	}))
}

func setSources(a *app, names []string) error {
	if err := config.SetSources(a.home, names); err != nil {
		return err
	}
	a.config.Sources = names
	a.notef("Sources: %s", a.describeSources())
	return a.remember()
}

func runUnfollow(a *app, places []string) error {
	for _, place := range places {
		dropped, err := config.Unfollow(a.home, place)
		if err != nil {
			return err
		}
		if len(dropped) == 0 {
			return fmt.Errorf("%s is not remembered; `hansard config show` lists what is", place)
		}
		a.notef("No longer following %s. The archive keeps what it has.", strings.Join(dropped, ", "))
	}
	return nil
}
