package secrets

import (
	_ "embed"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/coregx/ahocorasick"
	"github.com/pelletier/go-toml/v2"

	"hansard/internal/lazy"
)

var (
	//go:embed gitleaks/gitleaks.toml
	gitleaksRules string
	//go:embed rules.toml
	ownRules string
)

// How far past its keyword a rule looks, where that is more than defaultReach.
var reaches = map[string]int{
	"private-key": 16 << 10, "private-key-cut-short": 16 << 10, "curl-auth-header": 1 << 10, "curl-auth-user": 1 << 10,
	"mysql-password": 1 << 10, "cookie-header": 8 << 10, "set-cookie-header": 8 << 10,
}

// These rules of gitleaks take a commit hash or a checksum for a key.
var hashTakers = []string{"generic-api-key", "sourcegraph-access-token"}

const hashForm = `^(?:[0-9a-f]{7,12}|[0-9a-f]{40}|[0-9a-f]{64})\.?$`

// gitleaks' expressions start by skipping a name, which is slow and changes no secret. They end at a quote or
// a space, while in prose, URLs and markup other signs follow a key too.
var adaptExpression = []string{
	`[\w.-]{0,50}?`, ``,
	`(?:[\x60'"\s;]|\\[nr]|$)`, `(?:[^\w(\[.=/+-]|\.\s|\.?$)`,
}

type ruleFile struct {
	Allowlist allowlist
	Rules     []*rule
}

type rule struct {
	ID          string
	Regex       string
	Path        string
	SecretGroup int
	Entropy     float64
	Keywords    []string
	Allowlists  []*allowlist
	// NeedsRandomWord spares the expression wherever no word could be a generated key.
	NeedsRandomWord bool
	// Parts picks the secrets, with its one group, out of a match that holds several.
	Parts string

	expression, parts func() *regexp.Regexp
}

type allowlist struct {
	RegexTarget string
	Regexes     []string
	Stopwords   []string
	Paths       []string
	Condition   string

	once        sync.Once
	expressions []*regexp.Regexp
}

type ruleSet struct {
	rules     []*rule
	keywords  *ahocorasick.Automaton
	byKeyword [][]int // indexes into rules
}

// The rule files are part of the program, and a test compiles them whole, so a fault in them is a bug.
var loadRules = sync.OnceValue(func() *ruleSet {
	theirs, ours := parseRules(gitleaksRules), parseRules(ownRules)
	theirs.Rules = slices.DeleteFunc(theirs.Rules, func(r *rule) bool { return r.Path != "" })
	for _, r := range theirs.Rules {
		r.NeedsRandomWord = reaches[r.ID] == 0
		r.Allowlists = append(r.Allowlists, &theirs.Allowlist)
		if slices.Contains(hashTakers, r.ID) {
			r.Allowlists = append(r.Allowlists, &allowlist{Regexes: []string{hashForm}})
		}
	}
	return newRuleSet(append(theirs.Rules, ours.Rules...))
})

func parseRules(text string) *ruleFile {
	var file ruleFile
	if err := toml.Unmarshal([]byte(text), &file); err != nil {
		panic(err)
	}
	return &file
}

func newRuleSet(rules []*rule) *ruleSet {
	set := &ruleSet{rules: rules}
	adapter := strings.NewReplacer(adaptExpression...)
	var keywords []string
	for i, r := range rules {
		r.expression, r.parts = lazy.Regexp(adapter.Replace(r.Regex)), lazy.Regexp(r.Parts)
		for _, keyword := range r.Keywords {
			k := slices.Index(keywords, keyword)
			if k < 0 {
				k, keywords, set.byKeyword = len(keywords), append(keywords, keyword), append(set.byKeyword, nil)
			}
			set.byKeyword[k] = append(set.byKeyword[k], i)
		}
	}
	var err error
	if set.keywords, err = ahocorasick.NewBuilder().AddStrings(keywords).Build(); err != nil {
		panic(err)
	}
	return set
}

// find returns the secrets that the rule sees in one window of text.
func (r *rule) find(text string, window span) (found []span) {
	part := text[window.start:window.end]
	if r.NeedsRandomWord && !hasRandomWord(part) {
		return nil
	}
	for _, groups := range r.expression().FindAllStringSubmatchIndex(part, -1) {
		for _, at := range r.partsOf(part, r.secretIn(groups)) {
			secret, match := part[at.start:at.end], part[wordStart(part, groups[0]):groups[1]]
			harmless := func(list *allowlist) bool { return list.allows(secret, match) }
			if entropy(secret) >= r.Entropy && !slices.ContainsFunc(r.Allowlists, harmless) {
				found = append(found, span{window.start + at.start, window.start + at.end})
			}
		}
	}
	return found
}

func (r *rule) partsOf(text string, whole span) (parts []span) {
	if r.Parts == "" {
		return []span{whole}
	}
	for _, groups := range r.parts().FindAllStringSubmatchIndex(text[whole.start:whole.end], -1) {
		parts = append(parts, span{whole.start + groups[2], whole.start + groups[3]})
	}
	return parts
}

// secretIn picks the rule's own group, else the first that holds anything, else the whole match.
func (r *rule) secretIn(groups []int) span {
	for i := 2 * max(1, r.SecretGroup); i < len(groups); i += 2 {
		// A group that stops well short of the match's end is only a part of the key.
		if groups[i] < groups[i+1] && groups[1]-groups[i+1] <= utf8.UTFMax {
			return span{groups[i], groups[i+1]}
		}
	}
	return span{groups[0], groups[1]}
}

func (a *allowlist) allows(secret, match string) bool {
	if a.Condition == "AND" && len(a.Paths) > 0 {
		return false // text has no path
	}
	target, lower := secret, strings.ToLower(secret)
	if a.RegexTarget != "" {
		target = match
	}
	return slices.ContainsFunc(a.compiled(), func(e *regexp.Regexp) bool { return e.MatchString(target) }) ||
		slices.ContainsFunc(a.Stopwords, func(word string) bool { return strings.Contains(lower, word) })
}

func (a *allowlist) compiled() []*regexp.Regexp {
	a.once.Do(func() {
		for _, expression := range a.Regexes {
			a.expressions = append(a.expressions, regexp.MustCompile(expression))
		}
	})
	return a.expressions
}

// entropy is Shannon's, in bits a byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(text))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
