package main

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"hansard/importer"
	"hansard/internal/drive"
	"hansard/internal/terminal"
)

// takeNewTurns archives what is cheap to see of the stores' changes, if they have any.
func (a *app) takeNewTurns(ctx context.Context) error {
	if worth, err := a.archive.WorthProbing(ctx, a.followed()); err != nil || !worth {
		return err
	}
	return a.importQuietly(ctx, importer.Options{Probe: true})
}

func (a *app) importQuietly(ctx context.Context, options importer.Options) error {
	options.Sources = a.followed()
	report, err := a.archive.Import(ctx, options)
	if err != nil {
		return err
	}
	return report.Failure()
}

// warnIfStale lets a command go on from the archive as it is, when Goose's store cannot be read.
func (a *app) warnIfStale(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		a.notef("warning: the archive may lack Goose's latest turns: %v", err)
	}
}

func addModelFlags(command *cobra.Command, options *drive.Options) {
	flags := command.Flags()
	flags.StringVar(&options.Provider, "provider", "", "Goose's `provider`, such as ollama")
	flags.StringVar(&options.Model, "model", "", "the `model` to use")
	flags.StringVar(&options.System, "system", "", "more system `instructions`")
}

// writerFunc passes on what Goose streams, a piece at a time.
type writerFunc func(string)

func (f writerFunc) Write(piece []byte) (int, error) {
	f(string(piece))
	return len(piece), nil
}

func (a *app) progressOfGoose() writerFunc {
	return func(text string) {
		if text = strings.TrimSpace(text); text != "" {
			a.notef("%s", text)
		}
	}
}

// send runs one turn and archives it. It returns the reply, which it also prints as it comes unless quiet.
func (a *app) send(ctx context.Context, session *drive.Session, prompt string, quiet bool) (string, error) {
	defer session.Close()
	var reply strings.Builder
	err := session.Send(ctx, prompt, writerFunc(func(text string) {
		if reply.WriteString(text); !quiet {
			a.out.Printf("%s", terminal.Clean(strings.ReplaceAll(text, "\r", "")))
			_ = a.out.Flush()
		}
	}))
	a.warnIfStale(ctx, a.takeNewTurns(ctx))
	return strings.TrimSpace(reply.String()), err
}

func readPrompt(text string) (string, error) {
	if text == "-" {
		piped, err := io.ReadAll(withoutBOM(os.Stdin))
		if err != nil {
			return "", err
		}
		text = string(piped)
	}
	if text = strings.TrimSpace(text); text == "" {
		return "", usagef("there is nothing to send to Goose: the text is empty")
	}
	return text, nil
}

func gooseVersion(ctx context.Context) (drive.Version, error) {
	goose, err := drive.Find()
	if err != nil {
		return drive.Version{}, err
	}
	return goose.Version(ctx)
}
