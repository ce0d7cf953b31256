package main

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"hansard/archive"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newVersionCommand) }

// version is set by the Makefile.
var version string

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func newVersionCommand(a *app) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs, Example: "  hansard version",
		RunE: func(*cobra.Command, []string) error {
			about := struct {
				Version       string `json:"version"`
				ArchiveFormat int    `json:"archive_format"`
				Platform      string `json:"platform"`
			}{currentVersion(), archive.Format, runtime.GOOS + "/" + runtime.GOARCH}
			if asJSON {
				return terminal.JSON(a.out, about)
			}
			a.out.Printf("hansard %s (archive format %d, %s)\n", about.Version, about.ArchiveFormat, about.Platform)
			return nil
		},
	}
	addJSONFlag(command, &asJSON)
	return command
}
