package acceptance

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hansard/importer"
	"hansard/internal/conversation"
	"hansard/internal/goosetest"
	"hansard/internal/must"
	"hansard/internal/query"
)

var seeds = flag.Int("seeds", 5, "how many runs of Goose's operations to try")

// state is a session as an import saw it. change is empty if several operations led to it.
type state struct {
	texts  []string
	change conversation.Change
}

// life is what the archive must know of one conversation.
type life struct {
	states  []state
	rows    string
	removed bool
}

// model works on a store as Goose does, and notes by plain SQL what each import could see.
type model struct {
	rig
	store  *goosetest.Store
	random *rand.Rand
	words  []string
	lives  map[string]*life
	// done has the operations on each session id since the last import.
	done map[string][]conversation.Change
	// traceless is set after a change that only an exact import can see.
	traceless bool
}

func (m *model) word() string {
	n := len(m.words)
	m.words = append(m.words, fmt.Sprintf("zq%c%c%cx", 'a'+n/676, 'a'+n/26%26, 'a'+n%26))
	return m.words[n]
}

func (m *model) texts(id string) []string {
	return m.store.Strings("SELECT content_json ->> '$[0].text' FROM messages WHERE session_id = ? ORDER BY created_timestamp, id", id)
}

func (m *model) operate() {
	ids := m.store.IDs()
	if len(ids) == 0 || m.random.IntN(8) == 0 {
		m.store.Chat("Chat", m.word(), m.word())
		return
	}
	id := ids[m.random.IntN(len(ids))]
	if change := m.change(id, ids[len(ids)-1]); change != "" {
		m.done[id] = append(m.done[id], change)
	}
}

func (m *model) change(id, newest string) conversation.Change {
	texts := m.texts(id)
	words := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !strings.HasPrefix(text, "zq") })
	switch choice := m.random.IntN(13); {
	case choice == 0 && len(texts) > 0:
		m.store.Compact(id, m.word())
		return conversation.Compacted
	case choice == 1 && len(words) > 0:
		m.store.Edit(id, words[m.random.IntN(len(words))], m.word())
		return conversation.Edited
	case choice == 2 && len(words) > 0:
		m.store.UpdateInPlace(id, words[m.random.IntN(len(words))], m.word())
		m.traceless = true
		return conversation.Edited
	case choice == 3 && len(texts) > 0:
		m.store.Clear(id)
		return conversation.Cleared
	case choice == 4 && len(texts) > 1:
		m.store.Truncate(id, 1+m.random.IntN(len(texts)-1))
		return conversation.Truncated
	case choice == 5:
		m.store.Remove(id)
	case choice == 6:
		m.store.Remove(newest)
		m.store.Chat("Takes the id", m.word(), m.word())
	case choice == 7:
		m.store.Fork(id)
	case choice == 8:
		m.store.Rename(id, fmt.Sprint("Title ", m.store.Now.Unix()))
		return conversation.Renamed
	default:
		m.store.Turn(id, m.word(), m.word())
		return conversation.Continued
	}
	return ""
}

func (m *model) importAndNote() {
	m.take(!m.traceless && m.random.IntN(2) == 0)
	ids := m.store.IDs()
	for _, l := range m.lives {
		// An empty store removes nothing.
		l.removed = l.removed || len(ids) > 0
	}
	for _, id := range ids {
		created := m.store.Strings("SELECT created_at || '' FROM sessions WHERE id = ?", id)[0]
		if m.lives[id+created] == nil {
			m.lives[id+created] = &life{}
		}
		m.lives[id+created].note(m, id)
	}
	m.done, m.traceless = map[string][]conversation.Change{}, false
}

func (l *life) note(m *model, id string) {
	rows := fmt.Sprint(m.store.Strings(`SELECT name || updated_at FROM sessions WHERE id = ?1
		UNION ALL SELECT id || content_json FROM messages WHERE session_id = ?1 UNION ALL SELECT id FROM usage_ledger WHERE session_id = ?1`, id))
	if l.removed = false; rows == l.rows {
		return
	}
	next := state{texts: m.texts(id)}
	if l.states == nil {
		next.change = conversation.Created
	} else if len(m.done[id]) == 1 {
		next.change = m.done[id][0]
	}
	l.rows, l.states = rows, append(l.states, next)
}

func textsOf(messages []query.Message) (texts []string) {
	for _, message := range messages {
		texts = append(texts, message.Blocks[0].Text)
	}
	return texts
}

// check compares the archive with the model, and returns all that it read.
func (m *model) check() (answers []string) {
	list := m.All()
	if len(list) != len(m.lives) {
		m.T.Fatalf("%d conversations, want %d", len(list), len(m.lives))
	}
	// holders has, for each text, the conversations that ever held it and whether they have lost it.
	holders := map[string]map[string]bool{}
	for _, c := range list {
		l := m.lives[c.SourceID+c.Key.Created]
		if l == nil || c.RemovedAtSource != l.removed || c.Revisions != len(l.states) {
			m.T.Fatalf("%+v, want %+v", c, l)
		}
		answers = append(answers, m.checkRevisions(c, l))
		for _, state := range l.states {
			for _, text := range state.texts {
				if holders[text] == nil {
					holders[text] = map[string]bool{}
				}
				holders[text][c.ID] = !slices.Contains(l.states[len(l.states)-1].texts, text)
			}
		}
	}
	for _, word := range m.words {
		answers = append(answers, m.checkSearch(word, holders[word]))
	}
	return append(answers, asJSON(list))
}

func (m *model) checkRevisions(c query.Conversation, l *life) string {
	t, all := m.read(c.ID, 0)
	shown := textsOf(all)
	for i, state := range l.states {
		if _, messages := m.read(c.ID, i+1); !slices.Equal(textsOf(messages), state.texts) {
			m.T.Errorf("%s at revision %d reads %q, want %q", c.SourceID, i+1, textsOf(messages), state.texts)
		}
		if got := t.History[i]; got.Messages != len(state.texts) || state.change != "" && got.Change != state.change {
			m.T.Errorf("%s has %+v, want %+v after %+v", c.SourceID, got, state, l.states[max(0, i-1)])
		}
		for _, text := range state.texts {
			if !slices.Contains(shown, text) {
				m.T.Errorf("%s no longer shows %q", c.SourceID, text)
			}
		}
	}
	present := textsOf(slices.DeleteFunc(slices.Clone(all), func(message query.Message) bool { return message.Erased }))
	if want := l.states[len(l.states)-1].texts; !slices.Equal(present, want) {
		m.T.Errorf("%s shows %q as present, want %q", c.SourceID, present, want)
	}
	return asJSON(t, all)
}

func (m *model) checkSearch(word string, want map[string]bool) string {
	hits, got := m.Hits(word), map[string]bool{}
	for _, hit := range hits {
		got[hit.ID] = hit.Superseded
		_, messages := m.read(hit.ID, hit.Revision)
		if texts := textsOf(messages); hit.Message < 1 || hit.Message > len(texts) || texts[hit.Message-1] != word {
			m.T.Errorf("%s is not message %d of revision %d: %q", word, hit.Message, hit.Revision, texts)
		}
	}
	if !maps.Equal(got, want) || len(hits) != len(want) {
		m.T.Errorf("%s is found, and superseded, in %v, want %v", word, got, want)
	}
	// Ranks may differ with the layout of the index.
	slices.SortFunc(hits, func(a, b query.Hit) int { return strings.Compare(a.ID, b.ID) })
	return asJSON(hits)
}

func TestAnyRunOfGoosesOperationsIsKept(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRig(t)
			m := &model{
				rig: r, store: goosetest.Create(t, r.Dir), random: rand.New(rand.NewPCG(seed, 0)),
				lives: map[string]*life{}, done: map[string][]conversation.Change{},
			}
			for range 50 {
				if m.operate(); m.random.IntN(3) > 0 {
					m.importAndNote()
				}
			}
			m.importAndNote()
			before := m.check()
			if report := m.take(false); report.Added+report.Updated+report.Removed+len(report.Skipped) > 0 {
				t.Errorf("a further import found %+v", report)
			}
			must.Do(m.Rebuild(t.Context(), importer.RebuildOptions{}))
			for i, after := range m.check() {
				if after != before[i] {
					t.Errorf("a rebuild changed\n%s\nto\n%s", before[i], after)
				}
			}
		})
	}
}
