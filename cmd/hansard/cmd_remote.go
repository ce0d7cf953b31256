package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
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

type remoteAddOptions struct {
	place      remote.Place
	encryption remote.Encryption
	keyFile    *string
	objectSize string
	asJSON     bool
}

func newRemoteAddCommand(a *app) *cobra.Command {
	var options remoteAddOptions
	var keyFile, publicKey string
	command := &cobra.Command{
		Use: "add NAME s3://BUCKET/PREFIX|DIR", Args: cobra.ExactArgs(2), Short: "Start a remote, or join one",
		Example: `  hansard remote add backup s3://my-bucket/hansard                    start one, and make its key
  hansard remote add backup s3://my-bucket/hansard --key key.txt      join it on another machine
  hansard remote add backup s3://my-bucket/hansard --public-key age1… push to it from CI
  hansard remote add nas s3://hansard --endpoint https://nas.example:9000
  hansard remote add disk /mnt/backup/hansard`,
	}
	flags := command.Flags()
	command.RunE = a.brief(func(ctx context.Context, args []string) error {
		// An empty value, as from an unset variable, must be refused and not start a remote with a new key.
		if flags.Changed("key") {
			options.keyFile = &keyFile
		}
		if flags.Changed("public-key") {
			options.encryption.PublicKey = &publicKey
		}
		options.place.URL = args[1]
		return runRemoteAdd(ctx, a, args[0], options)
	})
	flags.StringVar(&options.place.Endpoint, "endpoint", "", "the `URL` of an S3 service other than AWS")
	flags.StringVar(&options.place.Region, "region", "", "the bucket's `region`, in place of that in the AWS settings")
	flags.StringVar(&options.place.Profile, "profile", "", "the AWS `profile` that has the credentials")
	flags.StringVar(&keyFile, "key", "", "use the key in this `file`; - is stdin")
	flags.StringVar(&publicKey, "public-key", "", "use only this public `key`, to push without being able to read")
	flags.BoolVar(&options.encryption.None, "no-encrypt", false, "store the logs as they are, for anyone with access to read")
	flags.StringVar(&options.objectSize, "object-size", "", "upload in objects of at most this `size`, for a line that breaks often (default 8MiB)")
	command.MarkFlagsMutuallyExclusive("key", "public-key", "no-encrypt")
	addJSONFlag(command, &options.asJSON)
	return command
}

func runRemoteAdd(ctx context.Context, a *app, name string, options remoteAddOptions) (err error) {
	if options.objectSize != "" {
		if options.place.ObjectSize, err = humanize.ParseBytes(options.objectSize); err != nil {
			return usagef("--object-size %q is not a size such as 500KB", options.objectSize)
		}
	}
	place, err := options.place.Clean(a.home)
	if err = cmp.Or(remote.CheckName(name), err); err != nil {
		return usageError{err}
	}
	if options.keyFile != nil {
		key, err := readKeyFile(*options.keyFile)
		if err != nil {
			return err
		}
		options.encryption.Key = &key
	}
	added, err := remote.Add(ctx, a.home, name, place, options.encryption)
	if err != nil {
		return err
	}
	explainAdded(a, added)
	if options.asJSON {
		return terminal.JSON(a.out, describeRemote(added.Remote))
	}
	return nil
}

func readKeyFile(path string) (string, error) {
	const longest = 64 << 10
	file := os.Stdin
	if strings.Contains(path, "AGE-SECRET-KEY-") {
		return "", usagef("--key takes a file, or - for stdin: a key on the command line stays in the shell's history")
	} else if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return "", fmt.Errorf("--key: %w", err)
		}
		defer file.Close()
	}
	text, err := io.ReadAll(io.LimitReader(file, longest))
	return string(text), err
}

func explainAdded(a *app, added remote.Added) {
	if added.Joined {
		a.notef("Joined the archive at %s as %q.", added.URL, added.Name)
	} else {
		a.notef("Started a new remote at %s as %q.", added.URL, added.Name)
	}
	switch {
	case added.NewKey:
		add := addCommand(added.Remote)
		a.notef(`
Everything is encrypted before it leaves this machine. The key is in

  %s

Keep a copy of that file somewhere else now, such as in a password manager.
If this disk is lost and there is no copy, nobody can read the remote.

To join another machine, copy the file there and run:
  %s --key FILE
To let a CI machine push without being able to read:
  %s --public-key %s
`, added.KeyFile(), add, add, added.PublicKey)
	case added.PushOnly:
		a.notef("This machine has only the public key: it can push, and cannot read what is there.")
	case added.PublicKey == "":
		a.notef("It is not encrypted: whoever can read it can read every conversation.")
	}
	a.notef("Run `hansard sync`. A running watcher syncs by itself.")
}

func addCommand(r remote.Remote) string {
	words := []string{"hansard", "remote", "add", r.Name, r.URL}
	if r.Endpoint != "" {
		words = append(words, "--endpoint", r.Endpoint)
	}
	if r.Region != "" {
		words = append(words, "--region", r.Region)
	}
	return shellescape.QuoteCommand(words)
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
		a.notef("hansard: %s", noRemotes)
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

// checkRemotes goes by the last syncs, since only sync uses the network.
func (d *diagnosis) checkRemotes(home string) {
	remotes, err := remote.List(home)
	if err != nil {
		d.problem("remote", err.Error(), "hansard remote list")
	}
	for _, r := range remotes {
		switch status := r.Status(); {
		case status.Fault != "":
			d.problem("remote", r.Name+": "+status.Fault, "hansard sync "+r.Name)
		case status.SyncedAt.IsZero():
			d.advise("remote", r.Name+" has never been synced", "hansard sync "+r.Name)
		default:
			d.fine("remote", r.Name+" was synced "+terminal.Time(status.SyncedAt))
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
