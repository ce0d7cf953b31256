// Package goosetest builds Goose session stores, changes them as Goose does, and lays out the
// frozen ones of testdata/. It imports nothing else of the project, so any test can use it.
package goosetest

import "log"

// T receives every failure of this package; Fatal must not return. A *testing.T is one.
type T interface {
	Helper()
	Fatal(args ...any)
}

// Program is the T of code that is not a test: a failure ends the process.
type Program struct{}

func (Program) Helper()           {}
func (Program) Fatal(args ...any) { log.Fatal(args...) }

func check(t T, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}
