package goose

import (
	"errors"
	"fmt"

	"hansard/internal/raw"
	"hansard/sources"
)

// snapshot joins the two halves of a store, so that damage to one does not stop the other.
type snapshot struct {
	database    *database
	databaseErr error
	withFiles   bool
	files       []string
	filesErr    error
}

func (s *snapshot) Sessions() ([]sources.Session, error) {
	var sessions []sources.Session
	if s.database != nil {
		sessions, s.databaseErr = s.database.sessions()
	}
	for i, file := range s.files {
		state, _ := statFile(file)
		session := sources.Session{Key: sources.Key{Form: sources.File, ID: legacyID(file)}, Handle: i}
		if state.settled() {
			session.Probe = fmt.Sprint(state)
		}
		sessions = append(sessions, session)
	}
	if len(sessions) > raw.MaxSessions {
		s.databaseErr = errTooManySessions
		return nil, s.databaseErr
	}
	return sessions, errors.Join(s.databaseErr, s.filesErr)
}

func (s *snapshot) Lists(form sources.Form) bool {
	hasRows := s.database != nil && s.databaseErr == nil && len(s.database.headers) > 0
	if form == sources.Database {
		return hasRows
	}
	return s.withFiles && s.filesErr == nil && (hasRows || len(s.files) > 0)
}

func (s *snapshot) Read(session sources.Session) ([]raw.Row, error) {
	if session.Form == sources.File {
		return readLegacy(s.files[session.Handle])
	}
	return s.database.read(session)
}

func (s *snapshot) Rest(omit []sources.Session) ([]raw.Row, []raw.Counter, error) {
	if s.database == nil || s.databaseErr != nil {
		return nil, nil, nil
	}
	return s.database.rest(omit)
}

func (s *snapshot) Close() error {
	if s.database == nil {
		return nil
	}
	return s.database.close()
}
