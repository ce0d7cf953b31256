package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// questions asks on stderr and reads the answers from stdin.
type questions struct {
	ctx        context.Context
	lines      *bufio.Reader
	onTerminal bool
}

// questions flushes first, so that what is asked about stands above the question.
func (a *app) questions(ctx context.Context) questions {
	_ = a.out.Flush()
	return questions{ctx, bufio.NewReader(os.Stdin), term.IsTerminal(int(os.Stdin.Fd()))}
}

func withoutBOM(text io.Reader) io.Reader {
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop))
}

// await lets Ctrl-C end the wait, which a read of stdin would not notice.
func (q questions) await(read func() (string, error)) (string, error) {
	var answer string
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-q.ctx.Done():
		return "", q.ctx.Err()
	}
}

func (q questions) confirm(question string) (bool, error) {
	fmt.Fprint(os.Stderr, question, " [y/N] ")
	answer, err := q.await(func() (string, error) { return q.lines.ReadString('\n') })
	if err != nil || !q.onTerminal {
		fmt.Fprintln(os.Stderr)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes", err
}

func (q questions) require(question string) error {
	yes, err := q.confirm(question)
	if err == nil && !yes {
		return errors.New("nothing was changed; answer y, or give --yes")
	}
	return err
}

// secret reads a line unseen from a terminal, or else all of stdin but no more than shows it to be over limit.
func (q questions) secret(prompt string, limit int64) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(withoutBOM(q.lines), 2*limit)) }
	if stdin := int(os.Stdin.Fd()); q.onTerminal {
		state, err := term.GetState(stdin)
		if err != nil {
			return "", err
		}
		defer fmt.Fprintln(os.Stderr)
		defer func() { _ = term.Restore(stdin, state) }()
		fmt.Fprint(os.Stderr, prompt)
		read = func() ([]byte, error) { return term.ReadPassword(stdin) }
	}
	return q.await(func() (string, error) {
		text, err := read()
		return strings.TrimSpace(string(text)), err
	})
}
