package memory

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hansard/internal/config"
	"hansard/internal/lazy"
	"hansard/internal/links"
)

// maxFileSize is several times what Goose will put into a request.
const maxFileSize = 8 << 20

// The allow-list, by extension or else by whole name.
const (
	proseTypes = " .md .markdown .mdx .mdc .txt .text .rst .adoc .org .goosehints goosehints .cursorrules .windsurfrules .clinerules" +
		" readme license contributing changelog todo notes conventions "
	codeTypes = " .sh .bash .zsh .fish .ps1 .py .rb .pl .lua .js .mjs .cjs .jsx .ts .tsx .go .mod .rs .c .h .cc .cpp .hpp .cs .java .kt" +
		" .swift .scala .php .ex .exs .sql .proto .graphql .html .css .vue .svelte makefile justfile dockerfile "
	dataTypes = " .json .yaml .yml .toml "
)

const credentialFolders = " .git .ssh .gnupg .aws .kube .docker githubcopilot gemini_oauth chatgpt_codex xai_oauth kimicode "

var (
	credentialName = lazy.Regexp(`^(\.env(\..*)?|\.envrc|.*\.(env|key|pem|p12|pfx|jks|ppk)|id_(rsa|dsa|ecdsa|ed25519).*|\.mcp\.json|` +
		`config\.yaml|llm_request\..*|\.(netrc|npmrc|pypirc|pgpass|git-credentials))$`)
	// A document about secrets is not one, so Markdown is spared this test.
	credentialStem    = lazy.Regexp(`^\.?(secrets?|credentials?|passwords?|token|key|(.*[-_.])?(api|access|auth|private|secret)[-_]?(key|token)s?)(\.|$)`)
	credentialSetting = lazy.Regexp(`(?i)(secret|token|passw(or)?d|key|credentials?|auth(orization)?|envs?|headers)["']?\s*[:=]|://[^/\s:]+:[^/\s@]+@`)
	// A .env file is known by its shape under any name.
	onlyVariables = lazy.Regexp(`\A(\s*(#.*|(export +)?\w+=.*)(\n|\z))+\s*\z`)
	privateKey    = lazy.Regexp(`PRIVATE KEY( BLOCK)?-----(\s|\\n)+([\w-]+: .*\s+)*[A-Za-z0-9+/]{20}|AGE-SECRET-KEY-1[0-9A-Z]{20}`)
)

// refusal is the reason for which a file is left out on purpose.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errCredential refusal = "it may hold credentials"
	errNotAllowed refusal = "it is not a kind of file that holds instructions"
	errExcluded   refusal = "it lies in an excluded folder"
	errBoundary   refusal = "Goose does not import from outside the project, or from outside a global hint's folder"
)

// guard is the only way by which a file's content is read for the archive.
type guard struct {
	settings config.Config
	// gooseConfigs are Goose's settings folders, symbolic links resolved.
	gooseConfigs []string
	// secrets are Goose's own credential files, to recognise them under any name.
	secrets []fs.FileInfo
}

func newGuard(settings config.Config, gooseConfigs []string) guard {
	g := guard{settings: settings}
	g.settings.Exclude = slices.Clone(settings.Exclude)
	for _, folder := range settings.Exclude {
		g.settings.Exclude = append(g.settings.Exclude, links.Resolve(folder))
	}
	for _, dir := range gooseConfigs {
		g.gooseConfigs = append(g.gooseConfigs, links.Resolve(dir))
		for _, name := range []string{"secrets.yaml", "config.yaml"} {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
				g.secrets = append(g.secrets, info)
			}
		}
	}
	return g
}

// read returns the file at path with its credentials blanked, or a refusal.
func (g guard) read(path string, origin Origin) (File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	if !info.Mode().IsRegular() {
		return File{}, fs.ErrNotExist // Reading a pipe or a device might never end.
	}
	target := links.Resolve(path)
	if err := g.checkName(path, target, origin.Kind, info); err != nil {
		return File{}, err
	}
	file := File{Origin: origin, Path: path, Mode: info.Mode().Perm()}
	if file.Content, err = readBounded(target); err != nil {
		return File{}, err
	}
	recipe := isRecipe(file)
	if recipe || origin.Kind == Recipe {
		file.Content, file.Blanked = credentials.blank(file.Content)
	}
	if err := checkContent(file, target, recipe); err != nil {
		return File{}, err
	}
	return file, nil
}

func checkContent(file File, target string, recipe bool) error {
	unlisted := file.Kind == Nest && !isType(target, proseTypes+codeTypes)
	if unlisted && bytes.IndexByte(file.Content, 0) >= 0 {
		return errNotAllowed
	}
	settings := (unlisted || isType(target, dataTypes)) && !recipe || onlyVariables().Match(withoutBOM(file.Content))
	if holdsKey(file.Content) || settings && credentialSetting().Match(file.Content) {
		return errCredential
	}
	return nil
}

func (g guard) checkName(path, target string, kind Kind, info fs.FileInfo) error {
	switch {
	case g.settings.Excludes(path) || g.settings.Excludes(target):
		return errExcluded
	case namesCredential(path) || namesCredential(target),
		slices.ContainsFunc(g.secrets, func(secret fs.FileInfo) bool { return os.SameFile(secret, info) }):
		return errCredential
	case !g.allowed(path, target, kind):
		return errNotAllowed
	}
	return nil
}

func (g guard) allowed(path, target string, kind Kind) bool {
	// Goose's own names and a nest's files are allowed as they are. An import or a link can lead to anything.
	if kind != Import && bareName(path) == bareName(target) {
		return true
	}
	if kind != Recipe && slices.ContainsFunc(g.gooseConfigs, func(dir string) bool { return config.Within(dir, target) }) {
		return isType(target, proseTypes) // Each new provider puts its tokens somewhere in there.
	}
	return isType(target, proseTypes+codeTypes+dataTypes)
}

func namesCredential(path string) bool {
	path = strings.ToLower(filepath.ToSlash(path))
	parts := strings.Split(path, "/")
	name := parts[len(parts)-1]
	return credentialName().MatchString(name) ||
		filepath.Ext(name) != ".md" && credentialStem().MatchString(name) ||
		strings.Contains(path, "/databricks/oauth") || strings.Contains(path, "/huggingface/oauth") ||
		slices.ContainsFunc(parts, func(part string) bool { return listed(credentialFolders, part) })
}

func holdsKey(content []byte) bool {
	return (bytes.Contains(content, []byte("PRIVATE KEY")) || bytes.Contains(content, []byte("AGE-SECRET-KEY"))) && privateKey().Match(content)
}

func isType(path, types string) bool {
	name := strings.ToLower(filepath.Base(path))
	return listed(types, filepath.Ext(name)) || listed(types, name)
}

func listed(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

// bareName drops the leading dot, as repositories of dotfiles do.
func bareName(path string) string { return strings.TrimPrefix(filepath.Base(path), ".") }

func readBounded(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(content) > maxFileSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxFileSize>>20)
	}
	return content, err
}
