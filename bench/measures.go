package main

import (
	"fmt"
	"os"

	"hansard/internal/goosetest"
)

// measure is one row of the table. Each starts from an archive that is up to date, and leaves one.
type measure struct {
	name  string
	slow  bool   // run fewer times, and with no warm-up
	take  taker  // one run
	sizes string // if set, what is on disk afterwards is reported under this name
}

type taker func(*rig) (sample, error)

var measures = []measure{
	{name: "first import", slow: true, take: firstImport, sizes: "after the first import"},
	{name: "import, nothing changed", take: cli("import")},
	{name: "search, rare word", take: searchRareWord},
	{name: "search, common word", take: cli("search", "error")},
	{name: "search, two words", take: cli("search", "buffer overflow")},
	{name: "search, six-letter prefix", take: cli("search", "connec*")},
	{name: "search, three-letter prefix", take: cli("search", "con*")},
	{name: "search, phrase of common words", take: cli("search", `"if there is no"`)},
	{name: "search, rare phrase of common words", take: cli("search", `"the value is not the"`)},
	{name: "search, path", take: cli("search", "net/http/server.go")},
	{name: "usage", take: cli("usage")},
	{name: "list", take: cli("list")},
	{name: "show", take: cli("show", "last")},
	{name: "show, last ten messages", take: cli("show", "last", "--last", "10")},
	{name: "export", slow: true, take: cli("export", "last")},
	{name: "status", take: cli("status")},
	{name: "app, list", take: page("/")},
	{name: "app, search", take: page("/search?q=error")},
	{name: "app, search while typing", take: page("/search?q=buffer+overfl")},
	{name: "app, usage", take: page("/usage")},
	{name: "app, usage by folder", take: page("/usage/folder")},
	{name: "app, tools", take: page("/usage/tools")},
	{name: "app, filter menu", take: page("/filters")},
	{name: "app, latest conversation", take: page("/c/last")},
	{name: "app, longest conversation", take: longestConversation},
	{name: "mcp, start", take: tool("", "")},
	{name: "mcp, search", take: tool("search", `{"query": "buffer overflow"}`)},
	{name: "mcp, list", take: tool("list", `{}`)},
	{name: "mcp, read", take: tool("read", `{"id": "last"}`)},
	{name: "verify", slow: true, take: cli("verify")},
	{name: "index rebuild", slow: true, take: cli("index", "rebuild")},
	{name: "index optimize", slow: true, take: cli("index", "optimize"), sizes: "after index optimize"},
	{name: "sync, first push to a folder", slow: true, take: firstPush},
	{name: "sync, nothing new", take: syncNothing},
	{name: "sync, first pull from a folder", slow: true, take: firstPull},
	{name: "import, one new turn", slow: true, take: importNewTurn},
	{name: "hook", take: hook},
}

func cli(args ...string) taker {
	return func(r *rig) (sample, error) { return r.meter(r.hansard, args...) }
}

func firstImport(r *rig) (sample, error) {
	must(os.RemoveAll(r.home))
	flushDisks()
	return cli("import")(r)
}

func searchRareWord(r *rig) (sample, error) {
	word := "zyzzyva"
	if planted := r.answers.Planted; len(planted) > 0 {
		word = planted[len(planted)/2].Word
	}
	return cli("search", word)(r)
}

func importNewTurn(r *rig) (sample, error) {
	if !r.hasDatabase() {
		return sample{}, errNoDatabase
	}
	// The first import after a rebuild also notes every session's probe again, which a new turn does not cause.
	if _, err := cli("import")(r); err != nil {
		return sample{}, err
	}
	store := goosetest.Open(goosetest.Program{}, r.sessions)
	defer store.Close() // afterwards: Goose leaves a new turn in the WAL
	for _, id := range store.Strings("SELECT id FROM sessions ORDER BY updated_at DESC LIMIT 1") {
		store.Turn(id, "Is the build green now?", "Yes, all tests pass.")
	}
	before := r.size("logs")
	s, err := cli("import")(r)
	s.note = fmt.Sprintf("adds %s to the logs", bytesText(r.size("logs")-before))
	return s, err
}
