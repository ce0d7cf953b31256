//go:build !race

package safety

const killShare = 1
