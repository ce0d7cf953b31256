package conversation

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// commandReach is how much of a command is searched for paths. What follows is the text of a file being written.
const commandReach = 2048

// visitedFolders lists the folders below folder that a tool's path or a shell command's words name.
// An agent reads the instruction files of such folders. The list may hold words that only look like one.
func visitedFolders(folder string, messages []*Message) []string {
	prefix := strings.TrimSuffix(slashed(folder), "/") + "/"
	visited := map[string]bool{}
	note := func(name string) {
		name = strings.TrimPrefix(slashed(name), prefix)
		if name == "" || name[0] == '/' || name[0] == '-' || strings.ContainsAny(name, "\x00\n:$*?~") {
			return
		}
		// The last part may be a folder too, unless it looks like a file.
		if name = path.Clean(name); strings.Contains(path.Base(name)[1:], ".") {
			name = path.Dir(name)
		}
		if name != "." && !strings.HasPrefix(name, "..") {
			visited[name] = true
		}
	}
	for _, message := range messages {
		for _, block := range message.Blocks {
			if call := block.Call; call != nil && call.File != nil {
				note(call.File.Path)
			} else if call != nil {
				for _, word := range call.pathWords {
					note(word)
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(visited))
}

// eachPathWord visits the words that hold a slash or follow cd, quoted or not.
func eachPathWord(command string, visit func(string)) {
	for previous := ""; command != ""; {
		ends := " \t\n;|&<>()=\"'"
		if quote := command[:1]; quote == `"` || quote == "'" {
			ends, command = quote+"\n", command[1:]
		}
		end := strings.IndexAny(command, ends)
		if end < 0 {
			end = len(command)
		}
		word := command[:end]
		if command = command[end:]; command != "" && (len(ends) == 2 || command[0] != '"' && command[0] != '\'') {
			command = command[1:]
		}
		if previous == "cd" || strings.ContainsAny(word, `/\`) {
			visit(word)
		}
		if word != "" {
			previous = word
		}
	}
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// ResolvePath makes a tool's path absolute. It goes by the look of the paths, because the
// conversation may come from another operating system.
func ResolvePath(folder, file string) string {
	isWindows := func(p string) bool { return strings.HasPrefix(p, `\\`) || len(p) > 1 && p[1] == ':' }
	switch {
	case folder == "" || isWindows(file) || strings.HasPrefix(file, "~"):
		return file
	case strings.HasPrefix(file, "/"):
		return path.Clean(file)
	case isWindows(folder):
		return strings.TrimRight(folder, `\`) + `\` + strings.ReplaceAll(path.Clean(strings.ReplaceAll(file, `\`, "/")), "/", `\`)
	}
	return path.Join(folder, file)
}
