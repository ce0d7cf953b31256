//go:build race

package safety

// The race detector makes each run many times slower, so it takes a share of the kills.
const killShare = 5
