package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func (r *rig) remote() string { return filepath.Join(r.dir, "remote") }

// startRemote gives the archive a new, empty remote.
func (r *rig) startRemote() error {
	must(errors.Join(os.RemoveAll(r.remote()), os.RemoveAll(filepath.Join(r.home, "remotes")), os.RemoveAll(filepath.Join(r.home, "keys"))))
	_, err := output(r.command(r.hansard, "remote", "add", "bench", r.remote()))
	return err
}

func firstPush(r *rig) (sample, error) {
	if err := r.startRemote(); err != nil {
		return sample{}, err
	}
	s, err := cli("sync")(r)
	s.note = fmt.Sprintf("encrypts and sends %s", bytesText(sizeOf(r.remote())))
	return s, err
}

// ensurePushed lets a row run without the one before it.
func (r *rig) ensurePushed() (err error) {
	if _, missing := os.Stat(r.remote()); missing != nil {
		_, err = firstPush(r)
	}
	return err
}

func syncNothing(r *rig) (sample, error) {
	if err := r.ensurePushed(); err != nil {
		return sample{}, err
	}
	return cli("sync")(r)
}

func firstPull(r *rig) (sample, error) {
	if err := r.ensurePushed(); err != nil {
		return sample{}, err
	}
	empty := *r
	empty.home = filepath.Join(r.dir, "empty")
	defer os.RemoveAll(empty.home)
	must(os.CopyFS(filepath.Join(empty.home, "keys"), os.DirFS(filepath.Join(r.home, "keys"))))
	if _, err := output(empty.command(r.hansard, "remote", "add", "bench", r.remote())); err != nil {
		return sample{}, err
	}
	return cli("sync")(&empty)
}
