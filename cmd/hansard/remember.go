package main

import (
	"slices"

	"hansard/internal/config"
)

// remember records the places that this command's environment leads to, for a watcher that has none.
func (a *app) remember() error {
	known, err := config.LoadSeen(a.home)
	if err != nil {
		return err
	}
	seen := config.Environment()
	for _, source := range a.followed() {
		for _, store := range source.Stores() {
			// A store that was named and is missing is a slip of the finger.
			if !slices.Contains(known.Stores, store.Path()) && (!store.Named() || store.Stat().Exists) {
				seen.Stores = append(seen.Stores, store.Path())
			}
		}
	}
	if known.Add(seen) {
		_, err = config.Remember(a.home, seen)
	}
	return err
}
