package watcher

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// A Windows service needs an administrator and the user's password. A logon entry needs neither.
const logonKey = `Software\Microsoft\Windows\CurrentVersion\Run`

func editLogon(edit func(registry.Key) error) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, logonKey, registry.SET_VALUE)
	if err != nil {
		return err
	}
	return errors.Join(edit(key), key.Close())
}

// The entry runs "start", which returns, so that no console window stays open.
func (c Control) addService() (string, error) {
	command := windows.ComposeCommandLine(append([]string{c.Executable}, c.arguments("start")...))
	return c.label(), editLogon(func(key registry.Key) error { return key.SetStringValue(c.label(), command) })
}

func (c Control) removeService() error {
	return editLogon(func(key registry.Key) error { return key.DeleteValue(c.label()) })
}

func (c Control) startService() error { return errors.ErrUnsupported }
func (c Control) stopService() error  { return errors.ErrUnsupported }

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// A detached process cannot be sent a signal here. The archive is safe at any moment.
func terminate(process *os.Process) error { return process.Kill() }
