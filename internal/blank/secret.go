// Package blank finds a secret in text by its salted hash alone, and replaces it.
package blank

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

const (
	// Mark stands where a secret was. It needs no escaping at any depth of JSON.
	Mark = "[forgotten]"
	// A shorter text than MinLength would be found in much that is no secret.
	MinLength = 6
	MaxLength = 64 << 10
)

// Secret is all that is kept of a secret. docs/safety.md defines the fields.
type Secret struct {
	Salt   string `json:"salt"`
	Length int    `json:"length"`
	// Filter is 16 bits of a rolling hash, which spares all but one window in 65,536 the real one.
	Filter uint16 `json:"filter"`
	Hash   string `json:"hash"`
}

// New describes a secret under a fresh salt.
func New(text string) (Secret, error) {
	switch {
	case len(text) < MinLength:
		return Secret{}, fmt.Errorf("the text has %d bytes, and one under %d would match too much else", len(text), MinLength)
	case len(text) > MaxLength:
		return Secret{}, fmt.Errorf("the text is longer than the limit of %d KiB", MaxLength>>10)
	case strings.Contains(Mark, text):
		return Secret{}, fmt.Errorf("the text is part of %s, which is what stands for a forgotten one", Mark)
	}
	s := Secret{Salt: rand.Text(), Length: len(text)}
	s.Filter, s.Hash = uint16(roll(text, s.multiplier())>>48), s.hash(text)
	return s, nil
}

// Spellings describes a secret, and if it has several lines, the same with either kind of line ending.
func Spellings(text string) ([]Secret, error) {
	unix := strings.ReplaceAll(text, "\r\n", "\n")
	var secrets []Secret
	for _, spelling := range slices.Compact(slices.Sorted(slices.Values([]string{text, unix, strings.ReplaceAll(unix, "\n", "\r\n")}))) {
		secret, err := New(spelling)
		if err != nil {
			return nil, err
		}
		secrets = append(secrets, secret)
	}
	return secrets, nil
}

// Valid reports whether New could have made the secret.
func (s Secret) Valid() bool {
	return s.Length >= MinLength && s.Length <= MaxLength && len(s.Hash) == 2*sha256.Size
}

func (s Secret) hash(text string) string {
	sum := sha256.Sum256([]byte(s.Salt + text))
	return hex.EncodeToString(sum[:])
}

func (s Secret) multiplier() uint64 {
	sum := sha256.Sum256([]byte(s.Salt))
	return binary.BigEndian.Uint64(sum[:]) | 1
}

func roll(text string, multiplier uint64) (sum uint64) {
	for i := range len(text) {
		sum = (sum + uint64(text[i])) * multiplier
	}
	return sum
}

// finder is a Secret made ready for searching.
type finder struct {
	Secret
	// leaving is the weight that a byte has when the window moves past it.
	factor, leaving uint64
}

func newFinder(s Secret) finder {
	f := finder{Secret: s, factor: s.multiplier(), leaving: 1}
	for range s.Length {
		f.leaving *= f.factor
	}
	return f
}

// find appends the places where text has the secret byte for byte.
func (f *finder) find(found []span, text string) []span {
	if len(text) < f.Length {
		return found
	}
	length, factor, leaving, filter := f.Length, f.factor, f.leaving, uint64(f.Filter)
	sum := roll(text[:length], factor)
	for end := length; ; end++ {
		if sum>>48 == filter && f.hash(text[end-length:end]) == f.Hash && !insideMark(text, end-length) && !insideMark(text, end) {
			found = append(found, span{from: end - length, to: end})
		}
		if end == len(text) {
			return found
		}
		sum = (sum + (uint64(text[end]) - leaving*uint64(text[end-length]))) * factor
	}
}

// insideMark keeps blanking from feeding on its own output.
func insideMark(text string, at int) bool {
	return strings.Contains(text[max(0, at-len(Mark)+1):min(len(text), at+len(Mark)-1)], Mark)
}
