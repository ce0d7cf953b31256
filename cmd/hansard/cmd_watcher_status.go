package main

import (
	"context"
	"fmt"
	"time"

	"hansard/internal/terminal"
	"hansard/watcher"
)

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
		a.field("watching", describeWatched(status)...)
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

func describeWatched(status watcher.Status) []string {
	watched := describeEach(status.Stores, func(store watcher.StoreStatus) string {
		if !store.Exists {
			return store.Path + " (not there)"
		}
		return store.Path
	})
	switch {
	case len(watched) == 0:
		return []string{"nothing; `hansard config sources list` shows what is enabled"}
	case status.MemoryPaths == 0: // They are counted by the first backup, a moment after the start.
		return append(watched, "instruction files")
	}
	return append(watched, terminal.Plural(status.MemoryPaths, "place")+" for instruction files")
}

func describeActivity(activity *watcher.Activity, noun string) string {
	if activity == nil {
		return "nothing new so far"
	}
	return activity.At.Local().Format(time.DateTime) + ", " + terminal.Plural(activity.Changed, noun)
}

func describeProblem(problem watcher.Problem) string {
	return terminal.Time(problem.At) + " " + problem.Subject + ": " + problem.Message
}
