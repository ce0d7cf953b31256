// Package machine tells this computer from others.
package machine

import (
	"os"
	"sync"
)

// Name is what a person calls this machine: $HANSARD_MACHINE, else its host name.
func Name() string {
	if name := os.Getenv("HANSARD_MACHINE"); name != "" {
		return name
	}
	name, _ := os.Hostname()
	return name
}

// ID prefers the operating system's own id, because a host name can change with the network.
var ID = sync.OnceValue(func() string {
	if id := systemID(); id != "" {
		return id
	}
	name, _ := os.Hostname()
	return name
})
