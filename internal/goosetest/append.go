package goosetest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
)

// Session describes a new session. Every field may be left empty.
type Session struct {
	Title         string
	Folder        string
	Type          string // "user" if empty; also sub_agent, scheduled, hidden, acp, terminal
	Parent        string
	Provider      string
	Model         string
	ExtensionData string // JSON
}

// NewSession adds a session with these messages and returns its id. As in Goose, that is the day
// and one more than the day's highest number present, so a removed session's id can come back.
func (s *Store) NewSession(session Session, messages ...Message) (id string) {
	s.t.Helper()
	s.Batch(func() {
		id = s.nextID()
		s.Exec(`INSERT INTO sessions (id, name, session_type, working_dir, created_at, updated_at,
				extension_data, provider_name, model_config_json, parent_session_id)
			VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6, ?7, ?8, nullif(?9, ''))`,
			id, cmp.Or(session.Title, "CLI Session"), cmp.Or(session.Type, "user"), cmp.Or(session.Folder, DefaultFolder),
			s.stamp(), cmp.Or(session.ExtensionData, "{}"), cmp.Or(session.Provider, DefaultProvider),
			`{"model_name":`+encode(cmp.Or(session.Model, DefaultModel))+`,"toolshim":false}`, session.Parent)
		s.Append(id, messages...)
	})
	return id
}

func (s *Store) nextID() string {
	s.t.Helper()
	s.tick()
	day := s.Now.UTC().Format("20060102_")
	highest := s.Int("SELECT coalesce(max(CAST(substr(id, 10) AS INTEGER)), 0) FROM sessions WHERE id > ?1 AND id < ?1 || ':'", day)
	return fmt.Sprint(day, highest+1)
}

// Chat adds a session of one Turn and returns its id.
func (s *Store) Chat(title, prompt, reply string) string {
	s.t.Helper()
	return s.NewSession(Session{Title: title}, turn(prompt, reply)...)
}

// Turn appends a prompt and a reply that took 100 tokens in and 10 out.
func (s *Store) Turn(id, prompt, reply string) {
	s.t.Helper()
	s.Append(id, turn(prompt, reply)...)
}

func turn(prompt, reply string) []Message {
	return []Message{User(Text(prompt)), Assistant(Text(reply)).Spending(100, 10)}
}

// Append adds messages to a session, and their usage to its ledger and counters.
func (s *Store) Append(id string, messages ...Message) {
	s.t.Helper()
	s.Batch(func() {
		for _, m := range messages {
			s.insert(id, m)
			if m.Usage != (Usage{}) {
				s.spend(id, m.model(), m.Usage, false)
			}
		}
		s.Touch(id)
	})
}

func (s *Store) insert(id string, m Message) {
	s.t.Helper()
	s.tick()
	content := list(m.Blocks)
	if m.ID == "" {
		// Repeatable, yet as unlike other stores' ids and as incompressible as Goose's random ones.
		m.ID = fmt.Sprintf("msg_%.16x", sha256.Sum256(fmt.Append(nil, id, s.Now.UnixNano(), content)))
	}
	s.Exec(`INSERT INTO messages (message_id, session_id, role, content_json, created_timestamp, timestamp, metadata_json)
		VALUES (?, ?, ?, ?, ?, ?, ?)`, m.ID, id, m.Role, content, cmp.Or(m.At, s.Now).Unix(), s.stamp(), m.metadata())
}

func (s *Store) spend(id, model string, u Usage, compaction bool) {
	s.t.Helper()
	s.Exec(`INSERT INTO usage_ledger (session_id, created_timestamp, model, input_tokens, output_tokens, total_tokens,
			cache_read_tokens, cache_write_tokens, cost, cost_source, is_compaction)
		VALUES (?1, ?2, ?3, ?4, ?5, ?4 + ?5, nullif(?6, 0), nullif(?7, 0), nullif(?8, 0), nullif(?9, ''), ?10)`,
		id, s.Now.Unix(), model, u.Input, u.Output, u.CacheRead, u.CacheWrite, u.Cost, u.CostSource, compaction)
	s.Exec(`UPDATE sessions SET input_tokens = ?2, output_tokens = ?3, total_tokens = ?2 + ?3,
			cache_read_tokens = nullif(?4, 0), cache_write_tokens = nullif(?5, 0),
			accumulated_input_tokens = coalesce(accumulated_input_tokens, 0) + ?2,
			accumulated_output_tokens = coalesce(accumulated_output_tokens, 0) + ?3,
			accumulated_total_tokens = coalesce(accumulated_total_tokens, 0) + ?2 + ?3,
			accumulated_cache_read_tokens = coalesce(accumulated_cache_read_tokens, 0) + ?4,
			accumulated_cache_write_tokens = coalesce(accumulated_cache_write_tokens, 0) + ?5,
			accumulated_cost = iif(?6 = 0, accumulated_cost, coalesce(accumulated_cost, 0) + ?6)
		WHERE id = ?1`, id, u.Input, u.Output, u.CacheRead, u.CacheWrite, u.Cost)
}

// Touch moves updated_at alone, as merely resuming a session does.
func (s *Store) Touch(id string) {
	s.t.Helper()
	if s.Exec("UPDATE sessions SET updated_at = ? WHERE id = ?", s.stamp(), id) == 0 {
		s.t.Fatal(s.Path, " has no session ", id)
	}
}
