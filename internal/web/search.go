package web

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"hansard/index"
	"hansard/internal/conversation"
	"hansard/internal/query"
)

const hitsAtFirst, mostHits = 20, 500

type searchView struct {
	frame
	query.SearchResult
	Places []option
	// Completed is the query that was run instead, if the last word was taken as a beginning.
	Completed string
	Refusal   string
	// NextLimit is 0 if no more hits can be shown.
	NextLimit int
}

func searchPage(r *request) error {
	filter, filterErr := r.here.filter()
	limit, limitErr := r.here.number("limit")
	places, placesErr := conversation.ParsePlaces(r.here.Get("in"))
	if err := cmp.Or(filterErr, limitErr, placesErr); err != nil {
		return badRequest{err}
	}
	request := query.SearchRequest{Query: r.here.Get("q"), Filter: filter, Places: places, Limit: min(cmp.Or(limit, hitsAtFirst), mostHits)}
	view := searchView{frame: r.frame("search", cmp.Or(request.Query, "Search")), Places: []option{
		{"", "Anywhere"}, {"title", "Titles"}, {"prompt", "Prompts"}, {"reply", "Replies"}, {"reasoning", "Reasoning"},
		{"arguments", "Tool calls"}, {"result", "Tool results"}, {"memory", "Memory"},
	}}
	if err := view.search(r, request); errors.Is(err, index.ErrBadQuery) {
		view.Refusal = err.Error()
	} else if err != nil {
		return err
	}
	if len(view.Hits) == request.Limit && view.Total > request.Limit && request.Limit < mostHits {
		view.NextLimit = request.Limit * 3
	}
	return r.render("search", view)
}

// search takes a last word that finds nothing for one that is still being typed.
func (v *searchView) search(r *request, request query.SearchRequest) (err error) {
	v.SearchResult, err = r.Archive.Search(r.Context(), request)
	if last, _ := utf8.DecodeLastRuneInString(request.Query); err != nil || len(v.Hits) > 0 || !unicode.IsLetter(last) && !unicode.IsDigit(last) {
		return err
	}
	request.Query += "*"
	if wider, err := r.Archive.Search(r.Context(), request); err == nil && len(wider.Hits) > 0 {
		v.SearchResult, v.Completed = wider, request.Query
	}
	return nil
}

// hitLink opens a hit at its message, with the words that matched marked.
func hitLink(hit query.Hit) string {
	link := address{Path: "/c/" + hit.ID}.With("copy", hit.Copy)
	if hit.In == conversation.InMemory.String() {
		return link.At("/memory/", hit.ID).With("version", hit.Revision).With("view", "text").String()
	}
	if hit.Superseded {
		link = link.With("revision", hit.Revision)
	}
	if hit.Message > 0 {
		link = link.With("message", hit.Message)
	}
	for _, piece := range snippetPieces(hit) {
		if word := strings.ToLower(piece.Text); piece.Match && !slices.Contains(link.Values["mark"], word) {
			link.Add("mark", word)
		}
	}
	return link.String()
}

type snippetPiece struct {
	Text  string
	Match bool
}

func snippetPieces(hit query.Hit) (pieces []snippetPiece) {
	done := 0
	for _, match := range hit.Matches {
		pieces = append(pieces, snippetPiece{hit.Snippet[done:match[0]], false}, snippetPiece{hit.Snippet[match[0]:match[1]], true})
		done = match[1]
	}
	return append(pieces, snippetPiece{hit.Snippet[done:], false})
}
