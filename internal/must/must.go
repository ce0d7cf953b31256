// Package must ends a test at the first thing that is not so. It imports nothing else of the
// project, so any test can use it.
package must

import (
	"reflect"
	"testing"
)

// Get returns value, or panics if there is an error.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}

// Do panics if there is an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Equal compares deeply. A nil slice differs from an empty one, so use Empty for either.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func Empty[T any](t testing.TB, what string, got []T) {
	t.Helper()
	if len(got) > 0 {
		t.Fatalf("%s: got %+v, want none", what, got)
	}
}
