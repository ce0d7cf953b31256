package conversation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Outline lists every message that a log ever held, in reading order, without its text.
type Outline struct {
	Entries   []Entry
	Titles    []Title
	Revisions []Revision
	// Header is the location of the latest readable header, if HasHeader.
	Header    Location
	HasHeader bool
}

// Counts describe the latest revision.
type Counts struct {
	Messages        int `json:"messages"`
	VisibleMessages int `json:"visible_messages"`
	// Prompts counts turns, whoever opened them.
	Prompts       int `json:"-"`
	ToolCalls     int `json:"tool_calls"`
	FailedCalls   int `json:"failed_tool_calls"`
	UnknownBlocks int `json:"unknown_blocks"`
}

// ToolUse counts the calls of one tool.
type ToolUse struct {
	Name      string `json:"name"`
	Extension string `json:"extension,omitempty"`
	Calls     int    `json:"calls"`
	Failures  int    `json:"failures"`
}

// FileUse is a file that a tool named, with the most that was done to it.
type FileUse struct {
	Path   string     `json:"path"`
	Action FileAction `json:"action"`
}

// Claim says that a tool result at a time named a session as its child.
type Claim struct {
	Child string
	At    int64
}

// Activity is what a conversation did in any revision. Erasing a turn does not undo it.
type Activity struct {
	Models  []string  `json:"models"`
	Tools   []ToolUse `json:"tools"`
	Files   []FileUse `json:"files"`
	Commits []Commit  `json:"commits"`
	Claims  []Claim   `json:"-"`
}

// Summary is everything that is derived from one log.
type Summary struct {
	Header
	Counts
	Activity
	Outline               Outline
	Account               Account
	StartedAt, LastActive time.Time
	// Passages is the number of distinct texts, and Origins the marks of the first messages.
	Passages int
	Origins  []Mark
	// Visited are the folders below Folder that tool calls named, relative to it and with slashes.
	Visited []string
	// Damage describes unreadable rows of the latest revision.
	Damage string
}

// Summary describes the timeline as it stands.
func (t *Timeline) Summary() *Summary {
	s := &Summary{Header: Header{Kind: KindUser}, Passages: len(t.keys), Origins: t.origins}
	if t.header != nil {
		s.Header, s.Outline.Header, s.Outline.HasHeader = *t.header.header, t.header.entry.Location, true
	}
	s.Outline.Revisions = t.revisions
	for _, title := range t.titles {
		s.Outline.Titles = append(s.Outline.Titles, *title)
	}
	threads := t.numbered()
	messages := make([]*Message, len(threads))
	s.Outline.Entries = make([]Entry, len(threads))
	for i, thread := range threads {
		entry := thread.entry
		entry.Number, entry.Revision, entry.Erased, entry.Stale = thread.number, thread.revision, thread.erased, thread.stale
		messages[i], s.Outline.Entries[i] = thread.message, entry
	}
	PairCalls(messages)
	s.tally(messages)
	s.Visited = visitedFolders(s.Folder, messages)
	s.settle(t, messages)
	s.Damage = describeDamage(t.damage(), s.Outline.Entries)
	return s
}

// numbered returns all messages in reading order, the present ones numbered as in the latest revision.
func (t *Timeline) numbered() []*thread {
	all := t.inOrder()
	numberPresent(all)
	for _, thread := range all {
		if !thread.erased {
			thread.revision = int32(t.revisions[len(t.revisions)-1].Number)
		}
	}
	return all
}

func (s *Summary) tally(messages []*Message) {
	tools, files := map[string]int{}, map[string]int{}
	for i, message := range messages {
		s.addModel(message.RequestedModel)
		s.addModel(message.ResolvedModel)
		if entry := s.Outline.Entries[i]; !entry.Erased {
			s.count(entry, message)
		}
		for _, block := range message.Blocks {
			if block.Call != nil {
				s.addCall(block.Call, tools, files)
			} else if block.Result != nil && block.Result.Child != "" {
				s.Claims = append(s.Claims, Claim{block.Result.Child, message.Time.Unix()})
			}
		}
	}
}

func (c *Counts) count(entry Entry, message *Message) {
	c.Messages++
	c.VisibleMessages += oneIf(!entry.Hidden)
	c.Prompts += oneIf(entry.Prompt)
	for _, block := range message.Blocks {
		switch block.Kind {
		case BlockCall:
			c.ToolCalls++
			c.FailedCalls += oneIf(block.Call.Failed())
		case BlockResult:
			c.UnknownBlocks += block.Result.Unknown
		case BlockUnknown:
			c.UnknownBlocks++
		}
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (a *Activity) addModel(model string) {
	if model != "" && model != UnknownModel && !slices.Contains(a.Models, model) {
		a.Models = append(a.Models, model)
	}
}

func (s *Summary) addCall(call *Call, tools, files map[string]int) {
	i, seen := tools[call.Name]
	if !seen {
		i, tools[call.Name] = len(s.Tools), len(s.Tools)
		s.Tools = append(s.Tools, ToolUse{Name: call.Name})
	}
	tool := &s.Tools[i]
	tool.Extension = cmp.Or(tool.Extension, call.Extension)
	tool.Calls++
	tool.Failures += oneIf(call.Failed())
	if call.Result != nil && call.Command != "" {
		for _, commit := range call.Result.Commits {
			if !slices.Contains(s.Commits, commit) {
				s.Commits = append(s.Commits, commit)
			}
		}
	}
	if call.File == nil || call.Failed() {
		return
	}
	use := FileUse{Path: ResolvePath(s.Folder, call.File.Path), Action: call.File.Action}
	if i, seen := files[use.Path]; !seen {
		files[use.Path] = len(s.Files)
		s.Files = append(s.Files, use)
	} else if s.Files[i].Action == FileRead {
		s.Files[i] = use
	}
}

// settle decides times and usage.
func (s *Summary) settle(t *Timeline, messages []*Message) {
	var replies []int64
	s.StartedAt = s.CreatedAt
	for _, message := range messages {
		if message.Time.IsZero() {
			continue
		}
		// A migrated or imported session is older than its row.
		if s.StartedAt.IsZero() || message.Time.Before(s.StartedAt) {
			s.StartedAt = message.Time
		}
		s.touch(message.Time)
		// The prompt of a resumed turn precedes its carried_forward row, but is not what was carried.
		if message.Role == RoleAssistant {
			replies = append(replies, message.Time.Unix())
		}
	}
	for _, spend := range t.ledger {
		s.touch(time.Unix(spend.At, 0).UTC())
		s.addModel(spend.Model)
	}
	if s.StartedAt.IsZero() && len(t.revisions) > 0 {
		s.StartedAt = t.revisions[0].At
	}
	if s.LastActive.IsZero() {
		s.LastActive = s.StartedAt
	}
	// A memory file has no time but that of its versions.
	if len(messages) > 0 && len(messages[0].Blocks) == 1 && messages[0].Blocks[0].Kind == BlockFile {
		s.touch(t.revisions[len(t.revisions)-1].At)
	}
	if len(s.Models) == 0 {
		s.addModel(s.Model)
	}
	slices.Sort(replies)
	s.Account = settle(t.counters, slices.Clone(t.ledger), replies, s.LastActive.Unix())
}

func (s *Summary) touch(at time.Time) {
	if at.After(s.LastActive) {
		s.LastActive = at
	}
}

// DamageCause is a Summary's Damage without the count of what was kept, which grows with the conversation.
func DamageCause(damage string) string {
	cause, _, _ := strings.Cut(damage, keptLabel)
	return cause
}

const keptLabel = "; messages kept: "

func describeDamage(faults []*Fact, entries []Entry) string {
	if len(faults) == 0 {
		return ""
	}
	first := slices.MinFunc(faults, func(a, b *Fact) int { return cmp.Compare(a.damage, b.damage) })
	kept, stale := 0, 0
	for _, entry := range entries {
		kept += oneIf(!entry.Erased)
		stale += oneIf(!entry.Erased && entry.Stale)
	}
	text := fmt.Sprintf("unreadable rows: %d (%s)%s%d", len(faults), first.damage, keptLabel, kept)
	if stale > 0 {
		text += fmt.Sprintf(", %d from the last good version", stale)
	}
	return text
}
