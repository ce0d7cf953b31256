package main

import (
	"testing"

	"hansard/bench/corpus"
	"hansard/importer"
	"hansard/internal/archivetest"
	"hansard/internal/goosetest"
	"hansard/internal/query"
)

// BenchmarkImportAndSearch is what `make profile` trains the compiler on. Its seed is one that no table uses.
func BenchmarkImportAndSearch(b *testing.B) {
	root, shape := b.TempDir(), corpus.Shapes[1]
	shape.Sessions = 600
	generate(shape, 99, root)
	b.Setenv("HANSARD_GOOSE_DB", "")
	b.Setenv("HANSARD_GOOSE_DIR", goosetest.SessionsDir(root))
	for b.Loop() {
		a := archivetest.Open(b.TempDir())
		if report, err := a.Import(b.Context(), importer.Options{Sources: a.Sources}); err != nil || report.Added != shape.Sessions {
			b.Fatal(report, err)
		}
		for _, text := range []string{"error", "read file", "con*", `"it is not"`} {
			if found, err := a.Search(b.Context(), query.SearchRequest{Query: text, Limit: 20}); err != nil || len(found.Hits) == 0 {
				b.Fatal(text, err)
			}
		}
	}
}
