package main

import (
	"context"
	"fmt"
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
	seen, err := a.seen()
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
