package web

import (
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"hansard/internal/query"
)

// address is a URL of the app. Its methods return changed copies, for templates to make links with.
type address struct {
	Path string
	url.Values
}

func (a address) String() string {
	if len(a.Values) == 0 {
		return a.Path
	}
	return a.Path + "?" + a.Encode()
}

// At has the same parameters on another path, given in pieces.
func (a address) At(path ...string) address { return address{strings.Join(path, ""), a.Values} }

// With sets a parameter, or removes it if the value is empty.
func (a address) With(name string, value any) address {
	values := url.Values{}
	maps.Copy(values, a.Values)
	if values.Set(name, fmt.Sprint(value)); values.Get(name) == "" {
		values.Del(name)
	}
	return address{a.Path, values}
}

// Only drops all other parameters, and empty ones.
func (a address) Only(names ...string) address {
	values := url.Values{}
	for _, name := range names {
		if value := a.Get(name); value != "" {
			values.Set(name, value)
		}
	}
	return address{a.Path, values}
}

// Filters keeps what narrows and sorts a list.
func (a address) Filters() address { return a.Only(filterNames...) }

// Version keeps what selects a state of a conversation.
func (a address) Version() address { return a.Only("revision", "copy") }

// number reads a parameter that counts. A missing one is 0.
func (a address) number(name string) (int, error) {
	if a.Get(name) == "" {
		return 0, nil
	}
	number, err := strconv.ParseUint(a.Get(name), 10, 30)
	if err != nil {
		return 0, badRequest{fmt.Errorf("%s is %q, which is not a whole number from 0 to a billion", name, a.Get(name))}
	}
	return int(number), nil
}

func (a address) version() (query.Version, error) {
	revision, err := a.number("revision")
	return query.Version{Revision: revision, Copy: a.Get("copy")}, err
}
