// Package drive runs the Goose command line: sessions, their import and export, and its version.
package drive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// Goose is an installed Goose program.
type Goose struct{ Path string }

// Find returns the goose on the PATH.
func Find() (Goose, error) {
	path, err := exec.LookPath("goose")
	if err != nil {
		return Goose{}, errors.New("goose is not on the PATH: install Goose's command line, or add its folder to the PATH")
	}
	return Goose{path}, nil
}

// Version is a release of Goose. The zero Version is an unknown one.
type Version struct{ Major, Minor, Patch int }

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch) }

// Modern reports whether this is 1.50 or later, which takes extensions from plugins and fires the Stop hook.
// An unknown version is taken for a current one.
func (v Version) Modern() bool {
	return v == Version{} || v.Major > 1 || v.Major == 1 && v.Minor >= 50
}

// Version asks Goose for its version, which opens no store.
func (g Goose) Version(ctx context.Context) (Version, error) {
	output, err := g.output(ctx, "--version")
	if err != nil {
		return Version{}, err
	}
	var v Version
	number := strings.TrimPrefix(strings.TrimSpace(string(output)), "goose ")
	if _, err := fmt.Sscanf(number, "%d.%d.%d", &v.Major, &v.Minor, &v.Patch); err != nil {
		// A database migration tool has the same name.
		return Version{}, fmt.Errorf("%s is not the Goose agent: its version reads %q", g.Path, number)
	}
	return v, nil
}

func (g Goose) output(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, g.Path, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("goose %s: %w: %s", strings.Join(args, " "), err, complaint(stderr.String()+string(output)))
	}
	return output, nil
}

// complaint is what Goose printed on failing, without its stack trace.
func complaint(output string) string {
	output, _, _ = strings.Cut(output, "Stack backtrace:")
	return strings.TrimSpace(output)
}
