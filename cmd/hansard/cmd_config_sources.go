package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hansard/internal/config"
	"hansard/internal/terminal"
)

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
	seen, err := a.seen()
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
		state := "disabled"
		if entry.Enabled {
			state = "enabled"
		}
		stores := cmp.Or(strings.Join(entry.Stores, ", "), "none found")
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
		if err := checkHarness(name); err != nil {
			return err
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

func (a *app) followedNames() []string {
	return slices.DeleteFunc(harnessNames(), func(name string) bool { return !a.config.SourceEnabled(name) })
}

func (a *app) describeSources() string {
	names := cmp.Or(strings.Join(a.followedNames(), ", "), "none")
	if a.config.Automatic() {
		return "automatic (" + names + ")"
	}
	return "custom (" + names + ")"
}
