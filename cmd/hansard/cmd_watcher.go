package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"hansard/internal/config"
	"hansard/watcher"
)

func init() { verbs = append(verbs, newWatcherCommand) }

type watcherOptions struct {
	home               string
	background, asJSON bool
}

func newWatcherCommand(a *app) *cobra.Command {
	var options watcherOptions
	command := &cobra.Command{
		Use: "watcher", GroupID: groupKeep, Short: "Keep the archive current in the background",
		Example: `  hansard watcher install     # start now and at every logon
  hansard watcher status
  hansard watcher run         # in the foreground, until Ctrl-C`,
	}
	command.PersistentFlags().StringVar(&options.home, "home", "", "hansard's home `folder`, in place of HANSARD_HOME")
	command.PersistentFlags().BoolVar(&options.background, "background", false, "keep the log off stderr")
	_ = command.PersistentFlags().MarkHidden("background")
	add := func(verb, short string, run func(context.Context, *app, watcherOptions) error) *cobra.Command {
		child := &cobra.Command{Use: verb, Args: cobra.NoArgs, Short: short, Example: "  hansard watcher " + verb}
		child.RunE = func(command *cobra.Command, _ []string) (err error) {
			if options.home != "" {
				if err := os.Setenv("HANSARD_HOME", options.home); err != nil {
					return err
				}
			}
			// The settings are not read yet: a mistake in them must not keep anyone from stopping the watcher.
			if a.home, err = config.Home(); err != nil {
				return err
			}
			return run(command.Context(), a, options)
		}
		command.AddCommand(child)
		return child
	}
	add("run", "Watch in the foreground", runWatcher)
	add("start", "Start in the background", startWatcher)
	add("stop", "Stop the watcher", stopWatcher)
	add("restart", "Stop the watcher if it runs, and start it", restartWatcher)
	add("install", "Start now and at every logon, as a per-user service", installWatcher)
	add("uninstall", "Stop the watcher and remove its service", uninstallWatcher)
	addJSONFlag(add("status", "Show what is watched, the last import and the last error", showWatcher), &options.asJSON)
	return command
}

func runWatcher(ctx context.Context, a *app, options watcherOptions) error {
	if err := a.prepareWatcher(); err != nil {
		return err
	}
	if err := config.Create(a.home); err != nil { // Only a file that exists sends events.
		return err
	}
	var echo io.Writer
	if !options.background {
		echo = os.Stderr
	}
	work := &watcherWork{}
	return watcher.Run(ctx, watcher.Options{Home: a.home, Work: work, Settings: settingsFiles(a.home), Tasks: []watcher.Task{work.syncTask()}, Echo: echo})
}

// prepareWatcher checks the settings, and passes on what this shell knows.
func (a *app) prepareWatcher() error {
	if err := a.load(); err != nil {
		return err
	}
	if err := a.checkSources(); err != nil {
		return err
	}
	return a.remember()
}

func (a *app) watcherControl() watcher.Control {
	control := watcher.Control{Home: a.home, Executable: stableExecutable()}
	// These two replace Goose's usual places, which remembering them would not.
	for _, name := range []string{"HANSARD_GOOSE_DIR", "HANSARD_GOOSE_DB"} {
		var paths []string
		for _, path := range filepath.SplitList(os.Getenv(name)) {
			if absolute, err := filepath.Abs(path); err == nil && path != "" {
				paths = append(paths, absolute)
			}
		}
		if len(paths) > 0 {
			control.Env = append(control.Env, name+"="+strings.Join(paths, string(os.PathListSeparator)))
		}
	}
	if name := os.Getenv("HANSARD_MACHINE"); name != "" {
		control.Env = append(control.Env, "HANSARD_MACHINE="+name)
	}
	return control
}

func startWatcher(ctx context.Context, a *app, _ watcherOptions) error {
	if err := a.prepareWatcher(); err != nil {
		return err
	}
	started, err := a.watcherControl().Start(ctx)
	if err != nil {
		return err
	}
	if pid := watcher.ReadStatus(a.home).PID; started {
		a.notef("The watcher is running (process %d).", pid)
	} else {
		a.notef("The watcher is already running (process %d).", pid)
	}
	return nil
}

func stopWatcher(ctx context.Context, a *app, _ watcherOptions) error {
	stopped, err := a.watcherControl().Stop(ctx)
	if stopped && err == nil {
		a.notef("The watcher has stopped.")
	} else if err == nil {
		a.notef("The watcher was not running.")
	}
	return err
}

func restartWatcher(ctx context.Context, a *app, options watcherOptions) error {
	if err := a.prepareWatcher(); err != nil { // First, so that a mistake leaves the old one running.
		return err
	}
	if _, err := a.watcherControl().Stop(ctx); err != nil {
		return err
	}
	return startWatcher(ctx, a, options)
}

func installWatcher(ctx context.Context, a *app, _ watcherOptions) error {
	if err := a.prepareWatcher(); err != nil {
		return err
	}
	name, err := a.watcherControl().Install(ctx)
	if err == nil {
		a.notef("Installed the service %s. The watcher is running, and will start at every logon.", name)
	}
	return err
}

func uninstallWatcher(ctx context.Context, a *app, _ watcherOptions) error {
	name, err := a.watcherControl().Uninstall(ctx)
	if err == nil && name != "" {
		a.notef("Removed the service %s. The archive stays.", name)
	} else if err == nil {
		a.notef("No service was installed.")
	}
	return err
}
