package memory

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"hansard/internal/durable"
	"hansard/internal/lazy"
	"hansard/internal/links"
)

// Action is what restoring one file takes.
type Action string

// The actions of a restore.
const (
	Create    Action = "create"
	Replace   Action = "replace"
	Unchanged Action = "unchanged"
	Refuse    Action = "refuse"
)

// Step is the restoring of one file.
type Step struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
	Reason string `json:"reason,omitempty"`
	// Blanked is set if the file's extension credentials must be filled in again.
	Blanked bool `json:"blanked,omitempty"`

	archived File
	// current is what Replace would overwrite.
	current File
}

// PlanRestore says what it takes to put files back: in their places, or below the folder to if that is not empty.
func PlanRestore(places Places, files []File, to string) []Step {
	guard := newGuard(places.Settings, places.configDirs())
	steps := make([]Step, len(files))
	for i, file := range files {
		switch target := rehome(file, places.UserHome); {
		case to != "":
			steps[i] = guard.plan(file, filepath.Join(to, unrooted(file.Path)))
		case file.Foreign && !mayArrive(target):
			steps[i] = Step{Path: target, Action: Refuse, Reason: "another machine may not put this kind of file in place"}
		default:
			steps[i] = guard.plan(file, target)
		}
		steps[i].current.Home = places.UserHome
	}
	return steps
}

// rehome moves what lay in another machine's home folder to this one's.
func rehome(file File, userHome string) string {
	rest, inside := strings.CutPrefix(unrooted(file.Path), unrooted(file.Home)+string(filepath.Separator))
	if file.Foreign && file.Home != "" && inside {
		return filepath.Join(userHome, rest)
	}
	return filepath.Clean(file.Path)
}

// libraryPath matches where more than documents belong: Goose's folders of skills and recipes, and a nest's scripts.
var libraryPath = lazy.Regexp(`/(\.?agents|\.?goose|\.claude|config|plugins/[^/]+)/(skills|recipes)/|/(UTILITIES|hansard-nest)/|/build-catalog$`)

// mayArrive keeps a path that came through a remote from naming, say, a shell's start-up file.
func mayArrive(target string) bool {
	return !namesCredential(target) && (isType(target, proseTypes) || libraryPath().MatchString(filepath.ToSlash(target)))
}

var drive = lazy.Regexp(`^([A-Za-z]):/`)

// unrooted makes a path of any system relative, with no way up. A drive becomes a folder.
func unrooted(name string) string {
	name = drive().ReplaceAllString(strings.ReplaceAll(name, `\`, "/"), "$1/")
	if runtime.GOOS == "windows" {
		name = strings.ReplaceAll(name, ":", "") // It would name a stream of another file.
	}
	return filepath.FromSlash(path.Clean("/" + name))
}

// plan refuses to overwrite whatever the archive could not give back.
func (g guard) plan(file File, target string) Step {
	step := Step{Path: target, Action: Refuse, Blanked: file.Blanked, archived: file}
	current, err := g.read(target, file.Origin)
	_, statErr := os.Stat(target)
	switch {
	case !filepath.IsAbs(target):
		step.Reason = "it is not a path of this system"
	case absent(statErr) && linkEnd(target) != target && g.checkName(target, linkEnd(target), file.Kind, nil) != nil:
		step.Reason = "it is a link to " + linkEnd(target) + ", where no instruction file belongs"
	case absent(statErr):
		step.Action = Create
	case absent(err):
		step.Reason = "what is there now is not a file"
	case err != nil:
		step.Reason = "what is there now cannot be backed up: " + err.Error()
	case bytes.Equal(current.Content, file.Content):
		step.Action, step.Blanked = Unchanged, false
	case current.Blanked:
		step.Reason = "what is there now holds credentials, which the archive does not keep"
	default:
		step.Action, step.current = Replace, current
	}
	return step
}

// Writes reports whether the step changes a file.
func (s Step) Writes() bool { return s.Action == Create || s.Action == Replace }

// Restore has backUp archive the files that steps replace, and then carries the steps out.
func Restore(steps []Step, backUp func([]File) error) error {
	var replaced []File
	for _, step := range steps {
		if step.Action == Replace {
			replaced = append(replaced, step.current)
		}
	}
	if err := backUp(replaced); err != nil {
		return fmt.Errorf("nothing was restored, because the present files could not be backed up: %w", err)
	}
	var failures []error
	for _, step := range steps {
		if err := step.apply(); err != nil {
			failures = append(failures, fmt.Errorf("restore %s: %w", step.Path, err))
		}
	}
	return errors.Join(failures...)
}

func (s Step) apply() error {
	if !s.Writes() {
		return nil
	}
	// The question before a restore may have stood for a long time.
	if now, err := readBounded(s.Path); !absent(err) && (s.Action == Create || !bytes.Equal(now, s.current.Content)) {
		return errors.New("it has changed meanwhile; run the command again")
	}
	mode := s.archived.Mode.Perm() | 0o600
	if s.Action == Replace {
		mode = s.current.Mode
	}
	target := linkEnd(s.Path) // A link into a repository of dotfiles stays one.
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return durable.WriteFileMode(target, s.archived.Content, mode)
}

// linkEnd is where a symbolic link leads, even if nothing is there, or else path.
func linkEnd(path string) string {
	const maxLinks = 40
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(links.Resolve(filepath.Dir(path)), next)
		}
		path = next
	}
	return path
}
