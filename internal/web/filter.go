package web

import (
	"cmp"
	"slices"
	"time"

	"hansard/archive/catalog"
	"hansard/internal/query"
)

// The parameters are named as the command line's flags. "from" is the date field that stands in for "since".
var filterNames = []string{"source", "machine", "since", "from", "until", "folder", "model", "kind", "tool", "file", "commit", "sort"}

// everyKind lifts the list's own limit to top-level conversations.
const everyKind = "all"

func (a address) filter() (query.Filter, error) {
	filter := query.Filter{
		Source: a.Get("source"), Machine: a.Get("machine"), Folder: a.Get("folder"), Model: a.Get("model"),
		Kind: a.Get("kind"), Tool: a.Get("tool"), File: a.Get("file"), Commit: a.Get("commit"),
	}
	if filter.Kind == everyKind {
		filter.Kind = ""
	}
	var spanErr error
	filter.Since, filter.Until, spanErr = query.ParseSpan(cmp.Or(a.Get("from"), a.Get("since")), a.Get("until"), time.Now())
	if err := cmp.Or(spanErr, query.Order(a.Get("sort")).Check()); err != nil {
		return filter, badRequest{err}
	}
	return filter, nil
}

// chip is a filter in force.
type chip struct {
	Name, Value string
	Without     address
}

// Chips lists the filters in force.
func (a address) Chips() (chips []chip) {
	for _, name := range filterNames {
		if value := a.Get(name); value != "" {
			chips = append(chips, chip{name, value, a.With(name, "")})
		}
	}
	return chips
}

type option struct{ Value, Label string }

// field is a labelled control of the filter menu.
type field struct {
	Name, Label, Value string
	// Input is the type of an input, whose Options are suggestions. Empty is a menu of them.
	Input, Hint string
	Options     []option
}

func options(values []string) (all []option) {
	for _, value := range values {
		all = append(all, option{value, value})
	}
	return all
}

func withAny(values []string) []option { return append([]option{{"", "Any"}}, options(values)...) }

func filterFields(r *request) error {
	facets, err := query.Get(r.Context(), r.Archive, (*catalog.View).Facets)
	if err != nil {
		return err
	}
	fields := fieldsFor(facets, r.here.Get("page") == "conversations")
	for i := range fields {
		f := &fields[i]
		f.Value = r.here.Get(f.Name)
		if f.Input == "" && !slices.ContainsFunc(f.Options, func(o option) bool { return o.Value == f.Value }) {
			f.Options = append(f.Options, option{f.Value, f.Value})
		}
	}
	return r.render("filter-fields", fields)
}

func fieldsFor(facets catalog.Facets, ofList bool) []field {
	var fields []field
	kinds := []option{{"", "Any"}}
	if ofList {
		kinds = []option{{"", "Top level"}, {everyKind, "Any"}}
		fields = []field{{Name: "sort", Label: "Sort by", Options: []option{
			{"", "Latest activity"}, {"oldest", "Oldest first"}, {"messages", "Most messages"}, {"tokens", "Most tokens"}, {"cost", "Highest cost"}, {"title", "Title"},
		}}}
	}
	kinds = append(kinds, option{"interactive", "Interactive"}, option{"delegated", "Delegated"}, option{"job", "Jobs"})
	return append(fields,
		field{Name: "since", Label: "Time", Options: []option{
			{"", "Any"}, {"today", "Today"}, {"7d", "Last 7 days"}, {"30d", "Last 30 days"}, {"90d", "Last 90 days"}, {"1y", "Last year"},
		}},
		field{Name: "from", Label: "From", Input: "date"},
		field{Name: "until", Label: "Until", Input: "date"},
		field{Name: "kind", Label: "Kind", Options: append(kinds, options(facets.Kinds)...)},
		field{Name: "model", Label: "Model", Options: withAny(facets.Models)},
		field{Name: "source", Label: "Source", Options: withAny(facets.Sources)},
		field{Name: "machine", Label: "Machine", Options: withAny(facets.Machines)},
		field{Name: "folder", Label: "Folder", Input: "text", Hint: "A whole path", Options: options(facets.Folders)},
		field{Name: "tool", Label: "Tool", Input: "text", Hint: "A tool or extension", Options: options(facets.Tools)},
		field{Name: "file", Label: "File", Input: "text", Hint: "A path, or its end"},
		field{Name: "commit", Label: "Commit", Input: "text", Hint: "A hash"},
	)
}
