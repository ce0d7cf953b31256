package main

import (
	"context"
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"hansard/archive"
	"hansard/importer"
	"hansard/internal/query"
	"hansard/memory"
)

func init() {
	// halve WORD cuts short the logs in which a search finds the word.
	scriptCommands["halve"] = func(ts *testscript.TestScript, _ bool, args []string) {
		home := archive.Archive{Home: ts.Getenv("HANSARD_HOME")}
		a := query.Archive{Importer: &importer.Importer{Archive: home, Sources: append(harnesses(), memory.Source{})}}
		result, err := a.Search(context.Background(), query.SearchRequest{Query: args[0]})
		ts.Check(err)
		for _, hit := range result.Hits {
			ts.Check(os.Truncate(home.Path(hit.Conversation.Log), hit.Conversation.Length/2))
		}
	}
}
