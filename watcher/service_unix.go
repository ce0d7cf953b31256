//go:build unix

package watcher

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/kardianos/service"
)

// The library's own unit is for the whole system: a user's manager never reaches its target.
// Dependencies carries lines that are already escaped, which the library does not do.
const systemdUnit = `[Unit]
Description={{Description}}
StartLimitIntervalSec=0

[Service]
{{range Dependencies}}{{.}}
{{end}}Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
`

func (c Control) service() (service.Service, error) {
	if platform := service.Platform(); platform != "linux-systemd" && platform != "darwin-launchd" {
		return nil, errors.New("this system runs neither systemd nor launchd")
	}
	return service.New(nil, c.serviceConfig())
}

func (c Control) serviceConfig() *service.Config {
	env := map[string]string{}
	for _, pair := range c.Env {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return &service.Config{
		Name: c.label(), Description: "hansard keeps its archive of Goose current",
		Executable: c.Executable, Arguments: c.arguments("run"), EnvVars: env, Dependencies: c.systemdLines(),
		Option: service.KeyValue{
			"UserService": true, "SystemdScript": systemdUnit,
			"RunAtLoad": true, "KeepAlive": true, "LogDirectory": file(c.Home, ""),
		},
	}
}

func (c Control) systemdLines() []string {
	quote := func(word string) string { return strings.ReplaceAll(strconv.Quote(word), "%", "%%") }
	command := "ExecStart=" + quote(c.Executable)
	for _, argument := range c.arguments("run") {
		command += " " + strings.ReplaceAll(quote(argument), "$", "$$")
	}
	lines := []string{command}
	for _, pair := range c.Env {
		lines = append(lines, "Environment="+quote(pair))
	}
	return lines
}

func (c Control) manage(action func(service.Service) error) error {
	s, err := c.service()
	if err != nil {
		return err
	}
	return action(s)
}

func (c Control) addService() (string, error) {
	err := c.manage(service.Service.Install)
	if err != nil {
		_ = c.removeUnit()
	}
	return c.label(), err
}

func (c Control) removeService() error {
	if c.manage(service.Service.Uninstall) == nil {
		return nil
	}
	return c.removeUnit()
}

// removeUnit clears up after the library, which leaves its file behind when systemd is out of reach.
func (c Control) removeUnit() error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	units, unit := filepath.Join(home, ".config", "systemd", "user"), c.label()+".service"
	_ = os.Remove(filepath.Join(units, "default.target.wants", unit))
	return os.Remove(filepath.Join(units, unit))
}

func (c Control) startService() error { return c.manage(service.Service.Start) }
func (c Control) stopService() error  { return c.manage(service.Service.Stop) }

// detached keeps the watcher alive when its terminal closes.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func terminate(process *os.Process) error { return process.Signal(syscall.SIGTERM) }
