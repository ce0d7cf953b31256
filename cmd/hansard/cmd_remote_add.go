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
		Example: `  hansard remote add backup s3://my-bucket/hansard                     # start one, and make its key
  hansard remote add backup s3://my-bucket/hansard --key key.txt       # join it on another machine
  hansard remote add backup s3://my-bucket/hansard --public-key age1…  # push to it from CI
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
