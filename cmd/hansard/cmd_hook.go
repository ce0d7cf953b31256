package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"hansard/importer"
	"hansard/internal/config"
	"hansard/internal/hook"
	"hansard/watcher"
)

func init() { verbs = append(verbs, newHookCommand) }

const (
	workerFlag = "--worker"
	// A worker gives up after this long, so that one that is stuck does not keep others from starting.
	workerPatience = 30 * time.Minute
)

func newHookCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "hook", GroupID: groupGoose,
		Short:   "Have Goose's latest turns archived in the background; Goose's hooks call it",
		Example: "  hansard setup goose     # installs the hooks",
		// Exit code 2, from a wrong flag or a panic, would make Goose prolong its turn.
		DisableFlagParsing: true,
		Run: func(command *cobra.Command, args []string) {
			defer func() { _ = recover() }()
			if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
				_ = command.Help()
			} else if home, err := config.Home(); err == nil {
				runHook(command.Context(), a, hook.For(home, storePaths()), slices.Contains(args, workerFlag))
			}
		},
	}
}

// runHook does not read the event: an import finds whatever changed, a session's children too.
func runHook(ctx context.Context, a *app, queue hook.Queue, isWorker bool) {
	if !isWorker {
		_ = queue.Signal(startHookWorker)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, workerPatience)
	defer cancel()
	queue.Work(ctx, a.archiveForHook)
}

func storePaths() (paths []string) {
	for _, source := range harnesses() {
		for _, store := range source.Stores() {
			paths = append(paths, store.Path())
		}
	}
	return paths
}

// startHookWorker shares no pipe with Goose, which waits for those of a hook to close.
func startHookWorker() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	worker := exec.Command(program, "hook", workerFlag)
	watcher.Detach(worker)
	return worker.Start()
}

func (a *app) archiveForHook(ctx context.Context, exact bool) error {
	if err := a.load(); err != nil {
		return err
	}
	_ = a.remember() // so that a watcher follows this Goose's store too
	if !exact || watcher.Running(a.home) || len(a.followed()) == 0 {
		return a.takeNewTurns(ctx)
	}
	// With no watcher, nothing else finds edits in place or gives search_memory something to search.
	return errors.Join(a.importQuietly(ctx, importer.Options{}), a.backUpMemory(ctx))
}
