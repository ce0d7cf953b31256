package main

import (
	"context"
	"errors"
)

// confirm asks a question on stderr, and returns an error unless the answer on stdin is yes.
func (a *app) confirm(ctx context.Context, question string) error {
	if !a.agrees(ctx, question) {
		return errors.New("not confirmed, so nothing was changed; --yes goes ahead without asking")
	}
	return nil
}
