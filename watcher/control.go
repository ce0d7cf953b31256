package watcher

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"strings"
	"time"

	"hansard/internal/durable"
)

const patience = 20 * time.Second

// Control starts, stops and installs the watcher of a home from another process.
type Control struct {
	Home       string
	Executable string
	// Env holds the NAME=value pairs that the watcher needs beyond what the home remembers.
	Env []string
}

func (c Control) arguments(verb string) []string {
	return []string{"watcher", verb, "--background", "--home", c.Home}
}

// Start has the watcher run in the background, through its service if one is installed,
// and returns once it runs. It reports false if it was running already.
func (c Control) Start(ctx context.Context) (started bool, err error) {
	if Running(c.Home) {
		return false, nil
	}
	// A service manager can be out of reach, as in an SSH session. The watcher then runs without it.
	if installedService(c.Home) != "" && c.startService() == nil {
		return true, c.waitUntil(ctx, true, nil)
	}
	return true, c.spawn(ctx)
}

// Detach lets cmd outlive the process that starts it, and that process's terminal.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = detached() }

func (c Control) spawn(ctx context.Context) error {
	if err := makeFolder(c.Home); err != nil {
		return err
	}
	stderr, err := os.OpenFile(file(c.Home, stderrName), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = stderr.Close() }()
	child := exec.Command(c.Executable, c.arguments("run")...)
	child.Dir, child.Env, child.Stderr = c.Home, append(os.Environ(), c.Env...), stderr
	Detach(child)
	if err := child.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() {
		_ = child.Wait()
		said, _ := os.ReadFile(stderr.Name())
		if !bytes.Contains(said, []byte(errRunning.Error())) { // Otherwise another start won, which is as good.
			ended <- fmt.Errorf("the watcher ended at once (%v): %s", child.ProcessState, bytes.TrimSpace(said))
		}
	}()
	return c.waitUntil(ctx, true, ended)
}

// Stop ends the watcher and returns once it has gone. It reports false if none was running.
func (c Control) Stop(ctx context.Context) (stopped bool, err error) {
	stopped = Running(c.Home)
	if installedService(c.Home) != "" {
		_ = c.stopService() // The watcher may have been started without it.
	}
	pid, running := runningPID(c.Home)
	if !running {
		return stopped, nil
	}
	if pid <= 0 {
		return false, fmt.Errorf("%s does not name the watcher's process; end \"hansard watcher run\" by hand", file(c.Home, pidName))
	}
	process, err := os.FindProcess(pid)
	if err == nil {
		err = terminate(process)
	}
	if err != nil && !errors.Is(err, os.ErrProcessDone) {
		return false, fmt.Errorf("stop the watcher (process %d): %w", pid, err)
	}
	if err := c.waitUntil(ctx, false, nil); err == nil || ctx.Err() != nil {
		return true, err
	}
	_ = process.Kill() // The archive is safe at any moment.
	return true, c.waitUntil(ctx, false, nil)
}

func (c Control) waitUntil(ctx context.Context, running bool, failed <-chan error) error {
	timeout := time.After(patience)
	for Running(c.Home) != running {
		select {
		case err := <-failed:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-timeout:
			return fmt.Errorf("the watcher has not responded in %v; see %s", patience, file(c.Home, logName))
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}

// Install makes the watcher start at every logon, starts it now, and returns the service's name.
// It replaces an earlier installation, whose binary may have moved.
func (c Control) Install(ctx context.Context) (string, error) {
	if err := makeFolder(c.Home); err != nil {
		return "", err
	}
	if installedService(c.Home) != "" {
		_ = c.stopService()
	}
	_ = c.removeService()
	name, err := c.addService()
	if err != nil {
		_ = os.Remove(file(c.Home, serviceName))
		return "", fmt.Errorf(`cannot install a per-user service: %w; run "hansard watcher start" at logon instead`, err)
	}
	if _, err := c.Stop(ctx); err != nil {
		return "", err
	}
	if err := durable.WriteFile(file(c.Home, serviceName), []byte(name)); err != nil {
		return "", err
	}
	_, err = c.Start(ctx)
	return name, err
}

// Uninstall stops the watcher and removes its service. It returns the service's name, or "" if there was none.
func (c Control) Uninstall(ctx context.Context) (string, error) {
	name := installedService(c.Home)
	if name == "" {
		return "", nil
	}
	if _, err := c.Stop(ctx); err != nil {
		return "", err
	}
	if err := c.removeService(); err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("remove the service %s: %w", name, err)
	}
	return name, os.Remove(file(c.Home, serviceName))
}

// installedService is read from the home, so that only install and what follows it talk to a service manager.
func installedService(home string) string {
	name, _ := os.ReadFile(file(home, serviceName))
	return strings.TrimSpace(string(name))
}

// label differs from home to home, because each has its own watcher.
func (c Control) label() string {
	return fmt.Sprintf("hansard-%08x", crc32.ChecksumIEEE([]byte(c.Home)))
}
