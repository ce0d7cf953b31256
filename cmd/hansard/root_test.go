package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// example finds a line that is meant to be pasted, up to its comment, pipe or redirection.
var example = regexp.MustCompile(`(?m)^ *hansard ([^#|>&\[\n]*)`)

var quoted = regexp.MustCompile(`"[^"]*"|'[^']*'`)

func TestEveryExampleCanBePasted(t *testing.T) {
	texts := examplesOf(newRoot(&app{}))
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for i, part := range strings.Split(string(text), "```") {
			if i%2 == 1 {
				texts += part
			}
		}
	}
	found := example.FindAllStringSubmatch(texts, -1)
	if len(found) < 100 {
		t.Errorf("found only %d examples", len(found))
	}
	for _, match := range found {
		if line := strings.TrimSpace(match[1]); strings.Contains(line, "  ") {
			t.Errorf("hansard %s: its comment needs a #", line)
		} else if err := parseExample(line); err != nil {
			t.Errorf("hansard %s: %v", line, err)
		}
	}
}

func examplesOf(command *cobra.Command) string {
	return command.Example + "\n" + strings.Join(describeEach(command.Commands(), examplesOf), "")
}

func parseExample(line string) error {
	command, args, err := newRoot(&app{}).Find(strings.Fields(quoted.ReplaceAllString(line, "text")))
	if err == nil {
		err = command.ParseFlags(args)
	}
	if err != nil || command.DisableFlagParsing {
		return err
	}
	return command.ValidateArgs(command.Flags().Args())
}
