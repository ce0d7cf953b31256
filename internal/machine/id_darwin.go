package machine

import (
	"os/exec"
	"strings"
)

func systemID() string {
	registry, _ := exec.Command("/usr/sbin/ioreg", "-rd1", "-c", "IOPlatformExpertDevice").Output()
	_, rest, _ := strings.Cut(string(registry), `"IOPlatformUUID" = "`)
	id, _, _ := strings.Cut(rest, `"`)
	return id
}
