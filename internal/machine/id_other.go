//go:build !darwin && !windows

package machine

import (
	"os"
	"strings"
)

func systemID() string {
	id, _ := os.ReadFile("/etc/machine-id")
	return strings.TrimSpace(string(id))
}
