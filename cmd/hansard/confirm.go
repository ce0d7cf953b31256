package main

import (
	"cmp"
	"context"
	"errors"
)

// confirm asks a question on stderr, and returns an error unless the answer on stdin is yes.
func (a *app) confirm(ctx context.Context, question string) error {
	_ = a.out.Flush()
	if yes, err := newQuestions(ctx).confirm(question); !yes {
		return cmp.Or(err, errors.New("not confirmed, so nothing was changed; --yes goes ahead without asking"))
	}
	return nil
}
