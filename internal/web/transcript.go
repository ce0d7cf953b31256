package web

import (
	"errors"
	"fmt"
	"sync"

	"hansard/internal/conversation"
	"hansard/internal/query"
)

// transcript is a conversation in the version that a request asks for.
type transcript struct {
	*query.Transcript
	// Base is the conversation's address with that version.
	Base address
	// erasedLater are the messages of an earlier revision that the latest one lacks.
	erasedLater map[conversation.Mark]bool
}

// replayed keeps the last earlier revision that was opened. Opening one replays its whole log,
// and every chunk that scrolls into view would do that again.
type replayed struct {
	sync.Mutex
	key string
	*transcript
}

// withTranscript makes a handler of one that works on the conversation in the address.
func withTranscript(use func(*request, *transcript) error) func(*request) error {
	return func(r *request) error {
		version, err := r.here.version()
		if err != nil {
			return err
		}
		open := r.open
		if version.Revision != 0 {
			r.app.replayed.Lock()
			defer r.app.replayed.Unlock()
			open = r.openRevision
		}
		t, err := open(version)
		if err != nil {
			return err
		}
		defer t.Close()
		return use(r, t)
	}
}

func (r *request) open(version query.Version) (*transcript, error) {
	id := r.PathValue("id")
	t, err := r.Archive.Open(r.Context(), id, version)
	if err == nil {
		return &transcript{Transcript: t, Base: r.here.Version().At("/c/", t.ID)}, nil
	}
	// The query layer's advice for an unknown id is a command to run.
	if _, findErr := r.Archive.Find(r.Context(), id); errors.Is(findErr, query.ErrNotFound) {
		return nil, notFound(fmt.Sprintf("The archive has no conversation “%s”. The address may be mistyped, or the conversation was forgotten.", id))
	}
	return nil, err
}

func (r *request) openRevision(version query.Version) (*transcript, error) {
	kept, key := &r.app.replayed, r.state+r.here.Version().At(r.PathValue("id")).String()
	if kept.key == key {
		return kept.transcript, nil
	}
	latest, err := r.open(query.Version{Copy: version.Copy})
	if err != nil {
		return nil, err
	}
	defer latest.Close()
	t, err := r.open(version)
	if err != nil {
		return nil, err
	}
	t.erasedLater = map[conversation.Mark]bool{}
	for _, entry := range latest.Entries {
		if entry.Erased && int(entry.Revision) >= version.Revision {
			t.erasedLater[entry.Mark] = true
		}
	}
	kept.key, kept.transcript = key, t
	return t, nil
}

func (t *transcript) erased(entry query.Entry) bool { return entry.Erased || t.erasedLater[entry.Mark] }
