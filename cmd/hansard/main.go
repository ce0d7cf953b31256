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
