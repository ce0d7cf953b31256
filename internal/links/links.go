// Package links follows symbolic links.
package links

import "path/filepath"

// Resolve returns where a path leads, or the path as it is if it leads nowhere.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
