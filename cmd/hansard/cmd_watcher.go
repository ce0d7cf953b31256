package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hansard/internal/config"
	"hansard/internal/terminal"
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
		Example: `  hansard watcher install     start now and at every logon
  hansard watcher status
  hansard watcher run         in the foreground, until Ctrl-C`,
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
	return watcher.Run(ctx, watcher.Options{Home: a.home, Work: work, Settings: settingsFiles(a.home), Tasks: work.tasks(), Echo: echo})
}

// prepareWatcher checks the settings, and passes on what this shell knows.
func (a *app) prepareWatcher() error {
	if err := a.load(); err != nil {
		return err
	}
	if err := a.config.CheckSources(a.home, harnessNames()); err != nil {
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

// stableExecutable prefers the name on PATH, which a package manager keeps when it moves the binary to a new version.
func stableExecutable() string {
	self, _ := os.Executable()
	onPath, _ := exec.LookPath("hansard")
	selfInfo, _ := os.Stat(self)
	if info, err := os.Stat(onPath); err == nil && filepath.IsAbs(onPath) && os.SameFile(info, selfInfo) {
		return onPath
	}
	return self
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

func showWatcher(_ context.Context, a *app, options watcherOptions) error {
	status := watcher.ReadStatus(a.home)
	if options.asJSON {
		return terminal.JSON(a.out, status)
	}
	a.field("watcher", describeWatcher(status))
	if status.Service != "" {
		a.field("service", status.Service)
	}
	if status.StartedAt == nil {
		return nil
	}
	if status.Running {
		a.field("watching", append(describeEach(status.Stores, func(store watcher.StoreStatus) string {
			if !store.Exists {
				return store.Path + " (not there)"
			}
			return store.Path
		}), terminal.Plural(status.MemoryPaths, "place")+" for instruction files")...)
		if status.Polling != "" {
			a.field("polling", "because file events failed: "+status.Polling)
		}
		a.field("problems", describeEach(status.Problems, describeProblem)...)
	}
	a.field("last import", describeActivity(status.LastImport, "conversation"))
	a.field("last backup", describeActivity(status.LastBackup, "file"))
	if status.LastError == nil {
		a.field("last error", "none")
	} else {
		a.field("last error", describeProblem(*status.LastError))
	}
	a.field("log", status.Log)
	return nil
}

func describeWatcher(status watcher.Status) string {
	const advice = "; `hansard watcher start` starts it"
	switch {
	case status.Running && status.StartedAt != nil:
		return fmt.Sprintf("running since %s (process %d)", terminal.Time(*status.StartedAt), status.PID)
	case status.Running:
		return fmt.Sprintf("running (process %d)", status.PID)
	case status.StoppedAt != nil:
		return "not running since " + terminal.Time(*status.StoppedAt) + advice
	case status.StartedAt != nil:
		return "not running: it ended without being stopped" + advice
	}
	return "not running" + advice + ", and `hansard watcher install` at every logon"
}

func describeActivity(activity *watcher.Activity, noun string) string {
	if activity == nil {
		return "none yet"
	}
	return activity.At.Local().Format(time.DateTime) + ", " + terminal.Plural(activity.Changed, noun)
}

func describeProblem(problem watcher.Problem) string {
	return terminal.Time(problem.At) + " " + problem.Subject + ": " + problem.Message
}
