package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"hansard/internal/remote"
	"hansard/internal/terminal"
)

func init() { verbs = append(verbs, newRemoteCommand) }

func newRemoteCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "remote", GroupID: groupKeep, Short: "Share the archive through an S3 bucket or a folder",
		Example: `  hansard remote add backup s3://my-bucket/hansard
  hansard remote add disk /mnt/backup/hansard
  hansard remote list`,
	}
	command.AddCommand(newRemoteAddCommand(a), newRemoteListCommand(a), newRemoteRemoveCommand(a))
	return command
}

type remoteDescription struct {
	remote.Remote
	KeyFile string `json:"key_file"`
	remote.Status
}

func describeRemote(r remote.Remote) remoteDescription {
	return remoteDescription{r, r.KeyFile(), r.Status()}
}

func newRemoteListCommand(a *app) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "list", Args: cobra.NoArgs, Short: "List the remotes, with their keys and last syncs", Example: "  hansard remote list",
		RunE: a.brief(func(context.Context, []string) error { return runRemoteList(a, asJSON) }),
	}
	addJSONFlag(command, &asJSON)
	return command
}

const noRemotes = "no remote is set; `hansard remote add NAME s3://BUCKET/PREFIX` or `hansard remote add NAME DIR` adds one"

func runRemoteList(a *app, asJSON bool) error {
	remotes, err := remote.List(a.home)
	if err != nil {
		return err
	}
	described := make([]remoteDescription, len(remotes))
	for i, r := range remotes {
		described[i] = describeRemote(r)
	}
	if asJSON {
		return terminal.JSON(a.out, described)
	} else if len(remotes) == 0 {
		a.notef("note: %s", noRemotes)
	}
	for _, r := range described {
		printRemote(a, r)
	}
	return nil
}

func printRemote(a *app, r remoteDescription) {
	key, synced := r.KeyFile, "never"
	if r.PushOnly {
		key = "not here, so this machine only pushes"
	}
	if !r.SyncedAt.IsZero() {
		synced = terminal.Time(r.SyncedAt)
	}
	a.out.Printf("%s  %s\n", a.out.Paint(terminal.Bold, r.Name), terminal.Line(r.URL))
	for _, field := range [][2]string{
		{"endpoint", r.Endpoint}, {"region", r.Region}, {"profile", r.Profile}, {"key", cmp.Or(key, "none: not encrypted")},
		{"public key", r.PublicKey}, {"last sync", synced}, {"fault", r.Fault},
	} {
		if field[1] != "" {
			a.out.Printf("  %-11s %s\n", field[0], terminal.Line(field[1]))
		}
	}
}

func newRemoteRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Args: cobra.ExactArgs(1), Short: "Stop using a remote, and delete nothing", Example: "  hansard remote remove backup",
		RunE: a.brief(func(ctx context.Context, args []string) error {
			r, _ := remote.Find(a.home, args[0]) // one whose settings are damaged can be removed too
			if err := remote.Remove(ctx, a.home, args[0]); err != nil {
				return err
			}
			a.notef("Removed the remote %q. What it holds stays there, and what was pulled stays here.", r.Name)
			if path := r.KeyFile(); path != "" {
				a.notef("Its key stays in %s.", path)
			}
			return nil
		}),
	}
}
