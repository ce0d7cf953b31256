package web

import (
	"time"

	"hansard/internal/query"
)

const listPageSize = 50

// list is one page of the conversations beside the transcript.
type list struct {
	Here    address
	Rows    []listRow
	Current string
	// Folded is set while jobs and children are left out.
	Folded bool
	// More loads the next page, if there is one.
	More string
}

type listRow struct {
	query.Conversation
	// Heading is set on the first row of a day.
	Heading string
	Dated   bool
}

func (r *request) list() (list, error) {
	here := r.here.Filters()
	filter, err := here.filter()
	if err != nil {
		return list{}, err
	}
	offset, err := r.here.number("offset")
	if err != nil {
		return list{}, err
	}
	// Whoever asks for a tool, file or commit wants it found, whichever agent used it.
	filter.TopLevel = len(here.Only("kind", "tool", "file", "commit").Values) == 0
	order := query.Order(here.Get("sort"))
	found, err := r.Archive.List(r.Context(), filter, query.Page{Order: order, Limit: listPageSize + 1, Offset: offset})
	l, day := list{Here: here, Folded: filter.TopLevel}, r.here.Get("day")
	for _, c := range found[:min(len(found), listPageSize)] {
		row := listRow{Conversation: c, Dated: order != ""}
		if name := dayName(c.LastActiveAt, time.Now()); !row.Dated && name != day {
			row.Heading, day = name, name
		}
		l.Rows = append(l.Rows, row)
	}
	if len(found) > listPageSize {
		l.More = here.At("/list").With("offset", offset+listPageSize).With("day", day).String()
	}
	return l, err
}

func listRows(r *request) error {
	l, err := r.list()
	if err != nil {
		return err
	}
	return r.render("list-rows", l)
}

func homePage(r *request) error {
	some, err := r.Archive.List(r.Context(), query.Filter{}, query.Page{Limit: 1})
	if err != nil {
		return err
	}
	if job := r.app.imports.latest(); len(some) == 0 || job.Running && job.First {
		return r.renderImports("welcome", "Welcome")
	}
	l, err := r.list()
	if err != nil {
		return err
	}
	return r.render("conversations", conversationsView{frame: r.frame("conversations", "Conversations"), List: l})
}
