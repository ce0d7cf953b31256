package bundle

import (
	"os"
	"path/filepath"
	"runtime"
)

// A Target is where a bundle goes: to the user, or to one project.
type Target struct {
	Plugins string
	Agents  string
	Config  string // the user's config.yaml, in both scopes
	Project bool
	// PluginExtensions says that this Goose starts the extensions of a plugin's .mcp.json.
	PluginExtensions bool
}

// UserTarget follows Goose's rules for the folders of the current user.
func UserTarget(pluginExtensions bool) (Target, error) {
	home, err := os.UserHomeDir()
	config := filepath.Join(home, ".config", "goose")
	if root := os.Getenv("GOOSE_PATH_ROOT"); filepath.IsAbs(root) {
		home, config, err = root, filepath.Join(root, "config"), nil
	} else if runtime.GOOS == "windows" {
		config = filepath.Join(os.Getenv("APPDATA"), "Block", "goose", "config")
	} else if xdg := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(xdg) {
		config = filepath.Join(xdg, "goose")
	}
	return Target{
		Plugins: filepath.Join(home, ".agents", "plugins"),
		// Under GOOSE_PATH_ROOT, Goose reads profiles from here but not from .agents.
		Agents:           filepath.Join(config, agentsFolder),
		Config:           filepath.Join(config, "config.yaml"),
		PluginExtensions: pluginExtensions,
	}, err
}

// In is the target for a Goose that starts in the project folder dir.
func (t Target) In(dir string) Target {
	t.Plugins, t.Agents = filepath.Join(dir, ".agents", "plugins"), filepath.Join(dir, ".agents", agentsFolder)
	t.Project = true
	return t
}

// Plugin is the folder of the named bundle.
func (t Target) Plugin(name string) string { return filepath.Join(t.Plugins, name) }
