package goosetest

// Compact reinserts every row as out of the model's context and adds two hidden rows, the first
// with the summary. The request for it takes 100 tokens in and 10 out.
func (s *Store) Compact(id, summary string) {
	s.t.Helper()
	s.Batch(func() {
		s.reinsert(id)
		s.Exec("UPDATE messages SET metadata_json = json_set(metadata_json, '$.agentVisible', json('false')) WHERE session_id = ?", id)
		s.Append(id,
			Message{Role: "user", Hidden: true, Blocks: []Block{Text(summary)}},
			Message{Role: "assistant", Hidden: true, Blocks: []Block{Text("Your context was compacted.")}})
		s.spend(id, DefaultModel, Usage{Input: 100, Output: 10}, true)
	})
}

// Edit reinserts every row with from replaced by to. Message ids, times and updated_at stay.
func (s *Store) Edit(id, from, to string) {
	s.t.Helper()
	s.Batch(func() {
		s.reinsert(id)
		s.UpdateInPlace(id, from, to)
	})
}

// UpdateInPlace replaces from by to in a session's content, and changes nothing else: no row id,
// count or time. Some row must hold from.
func (s *Store) UpdateInPlace(id, from, to string) {
	s.t.Helper()
	changed := s.Exec("UPDATE messages SET content_json = replace(content_json, ?2, ?3) WHERE session_id = ?1 AND instr(content_json, ?2)",
		id, escaped(from), escaped(to))
	if changed == 0 {
		s.t.Fatal("no message of ", id, " holds ", encode(from))
	}
}

func escaped(text string) string {
	quoted := encode(text)
	return quoted[1 : len(quoted)-1]
}

// Clear deletes a session's messages. Its ledger and totals stay.
func (s *Store) Clear(id string) {
	s.t.Helper()
	s.Batch(func() {
		s.tick()
		s.Truncate(id, 0)
		s.Touch(id)
	})
}

// Truncate deletes all but the first keep messages, and leaves the session's own row alone.
func (s *Store) Truncate(id string, keep int) {
	s.t.Helper()
	s.Exec(`DELETE FROM messages WHERE id IN
		(SELECT id FROM messages WHERE session_id = ? ORDER BY created_timestamp, id LIMIT -1 OFFSET ?)`, id, keep)
}

// Rename gives a session a title of the user's choice.
func (s *Store) Rename(id, title string) {
	s.t.Helper()
	s.Batch(func() {
		s.tick()
		s.Exec("UPDATE sessions SET name = ?, user_set_name = TRUE WHERE id = ?", title, id)
		s.Touch(id)
	})
}

// Remove deletes a session with its messages and ledger. Its children stay.
func (s *Store) Remove(id string) {
	s.t.Helper()
	s.Batch(func() {
		s.Clear(id)
		s.Exec("DELETE FROM sessions WHERE id = ?", id)
	})
}

// Fork copies a session's settings and messages to a new one, with no totals and no link back.
func (s *Store) Fork(id string) (fork string) {
	s.t.Helper()
	const settings = "name, session_type, working_dir, extension_data, provider_name, model_config_json"
	s.Batch(func() {
		fork = s.nextID()
		s.Exec("INSERT INTO sessions (id, created_at, "+settings+") SELECT ?, ?, "+settings+" FROM sessions WHERE id = ?", fork, s.stamp(), id)
		s.copyMessages(id, fork)
		s.Touch(fork)
	})
	return fork
}

func (s *Store) reinsert(id string) {
	s.t.Helper()
	s.tick()
	last := s.Int("SELECT coalesce(max(id), 0) FROM messages")
	s.copyMessages(id, id)
	s.Exec("DELETE FROM messages WHERE session_id = ? AND id <= ?", id, last)
}

// copyMessages puts one more "-32603: " before each tool error, as Goose does whenever it writes a message again.
func (s *Store) copyMessages(from, to string) {
	s.t.Helper()
	s.Exec(`INSERT INTO messages (message_id, session_id, role, content_json, created_timestamp, timestamp, metadata_json)
		SELECT message_id, ?2, role, replace(content_json, ?4, ?4 || '-32603: '), created_timestamp, ?3, metadata_json
		FROM messages WHERE session_id = ?1 ORDER BY created_timestamp, id`, from, to, s.stamp(), `"status":"error","error":"`)
}
