package drive

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"time"
)

// How long Goose has to stop its tools and extensions before it is killed.
const grace = 700 * time.Millisecond

// Options apply to every turn of a session. Goose's own settings fill those left empty.
type Options struct {
	Dir      string
	Provider string
	Model    string
	System   string
	// OnlyExtension is the command of the one extension that a new session gets in place of the configured ones.
	OnlyExtension []string
	// Env is added to Goose's environment, and so to that of its extensions.
	Env []string
	// Progress receives the names of the tools that are called, and Goose's warnings.
	Progress io.Writer
}

// A Session is one conversation in Goose. Each Send is one `goose run`. Only Close may be called during a Send.
type Session struct {
	goose    Goose
	options  Options
	id, name string
	closed   context.Context
	close    context.CancelFunc
}

// Start prepares a new session, which comes to exist at the first Send.
func (g Goose) Start(title string, options Options) *Session {
	s := g.Continue("", options)
	// Goose's JSON never holds the id, so the session is found again by a name that no other has.
	s.name = fmt.Sprintf("%s [%s]", title, strings.ToLower(rand.Text()[:6]))
	return s
}

// Continue prepares to go on with the session that has exactly this id.
func (g Goose) Continue(id string, options Options) *Session {
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	s := &Session{goose: g, options: options, id: id}
	s.closed, s.close = context.WithCancel(context.Background())
	return s
}

// ID is Goose's id of the session, or empty before a new one's first Send.
func (s *Session) ID() string { return s.id }

// Close ends a Send that is under way, with everything that it started, and refuses later ones.
func (s *Session) Close() { s.close() }

// Send runs one turn and writes the reply's text to out as it arrives.
// A turn in which the provider failed is an error, whatever Goose's exit code.
func (s *Session) Send(ctx context.Context, prompt string, out io.Writer) error {
	if err := s.closed.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closed, cancel)()
	err := s.run(ctx, prompt, out)
	if s.id == "" && ctx.Err() == nil {
		err = cmp.Or(err, s.findID(ctx)) // also after a failed turn, so that it can be tried again
	}
	return cmp.Or(ctx.Err(), err)
}

func (s *Session) run(ctx context.Context, prompt string, out io.Writer) error {
	var stderr bytes.Buffer
	reply := &turn{out: out, progress: s.options.Progress, isCommand: strings.HasPrefix(prompt, "/")}
	cmd := s.command(ctx, "run", "--quiet", "--output-format=stream-json", "--instructions=-")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(prompt), reply, &stderr
	cmd.WaitDelay = grace
	isolate(cmd)
	err := cmd.Run()
	if ctx.Err() != nil && cmd.Process != nil {
		killGroup(cmd.Process)
	}
	failure := reply.finish()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("goose failed (%w): %s", err, cmp.Or(reply.failure, complaint(reply.other.String()+stderr.String())))
	}
	_, _ = stderr.WriteTo(s.options.Progress)
	return failure
}

func (s *Session) command(ctx context.Context, args ...string) *exec.Cmd {
	if s.id != "" {
		args = append(args, "--resume", "--session-id="+s.id)
	} else {
		args = append(args, "--name="+s.name)
		if len(s.options.OnlyExtension) > 0 {
			args = append(args, "--no-profile", "--with-extension="+joinCommand(s.options.OnlyExtension))
		}
	}
	for _, flag := range [][2]string{{"provider", s.options.Provider}, {"model", s.options.Model}, {"system", s.options.System}} {
		if flag[1] != "" {
			args = append(args, "--"+flag[0]+"="+flag[1])
		}
	}
	cmd := exec.CommandContext(ctx, s.goose.Path, args...)
	cmd.Dir = s.options.Dir
	cmd.Env = append(cmd.Environ(), s.options.Env...)
	return cmd
}

// joinCommand quotes for Goose's own splitter, which knows both kinds of quote and no escapes.
func joinCommand(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = `"` + strings.ReplaceAll(word, `"`, `"'"'"`) + `"`
	}
	return strings.Join(quoted, " ")
}

func (s *Session) findID(ctx context.Context) error {
	sessions, err := s.goose.List(ctx, s.options.Dir)
	for _, session := range sessions {
		if session.Name == s.name {
			s.id = session.ID
			return nil
		}
	}
	return cmp.Or(err, fmt.Errorf("goose lists no session named %q", s.name))
}

// Attach hands the terminal to Goose until the person leaves the session.
func (s *Session) Attach() error {
	cmd := s.command(s.closed, "session", "--history")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	// Ctrl-C is Goose's to handle: there it stops a turn, not the session.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	return cmd.Run()
}
