package watcher

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

// Status is what the watcher of a home is doing, or did last.
type Status struct {
	Running bool `json:"running"`
	PID     int  `json:"pid,omitempty"`
	// Service names the service that starts the watcher at logon, if one is installed.
	Service   string     `json:"service,omitempty"`
	StartedAt *time.Time `json:"started_at"`
	// StoppedAt is nil for a watcher that is running, and for one that was killed.
	StoppedAt *time.Time    `json:"stopped_at"`
	Stores    []StoreStatus `json:"stores"`
	// MemoryPaths counts the places where instruction files are looked for.
	MemoryPaths int `json:"memory_paths"`
	// Polling says why changes are noticed only by the slow poll, if that is so.
	Polling    string    `json:"polling,omitempty"`
	LastImport *Activity `json:"last_import"`
	LastBackup *Activity `json:"last_memory_backup"`
	// Problems are the errors that still stand. LastError may have passed.
	Problems  []Problem `json:"problems"`
	LastError *Problem  `json:"last_error"`
	Log       string    `json:"log"`
}

// StoreStatus is a store that is followed.
type StoreStatus struct {
	Source string `json:"source"`
	Path   string `json:"path"`
	Exists bool   `json:"exists"`
}

// Activity is a run that archived something.
type Activity struct {
	At      time.Time `json:"at"`
	Changed int       `json:"changed"`
}

// Problem is an error, with the store or the task that met it.
type Problem struct {
	At      time.Time `json:"at"`
	Subject string    `json:"subject"`
	Message string    `json:"message"`
}

// ReadStatus reports on the watcher of a home, whether it runs or not.
func ReadStatus(home string) Status {
	status := savedStatus(home)
	status.Service, status.Log = installedService(home), file(home, logName)
	status.PID, status.Running = runningPID(home)
	for i, store := range status.Stores {
		_, err := os.Stat(store.Path)
		status.Stores[i].Exists = err == nil
	}
	return status
}

// savedStatus treats a missing or damaged file as no history: the next run writes it anew.
func savedStatus(home string) Status {
	status := Status{Stores: []StoreStatus{}, Problems: []Problem{}}
	data, _ := os.ReadFile(file(home, statusName))
	_ = json.Unmarshal(data, &status)
	return status
}

// The watcher's files, in its folder of the home.
const (
	logName     = "watcher.log"
	stderrName  = "stderr.log"
	statusName  = "status.json"
	pidName     = "pid"
	claimName   = "claim.lock"
	runningName = "running.lock"
	serviceName = "service"
)

func file(home, name string) string { return filepath.Join(home, "watcher", name) }

func makeFolder(home string) error { return os.MkdirAll(file(home, ""), 0o700) }
