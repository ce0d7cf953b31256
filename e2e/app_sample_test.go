//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	. "hansard/internal/goosetest" //nolint:staticcheck // The sample reads as a script.
	"hansard/internal/goosetest/realgoose"
	"hansard/internal/must"
)

const (
	refundTitle = "Refunds are off by one cent on split orders"
	childTitle  = "Find other callers of splitAmount"
	erasedTitle = "Plan the move to Postgres 18"
	jobTitle    = "Nightly dependency check"
)

// sampleMachine has an archive with one of everything that the app shows, after some days of lesser conversations.
func sampleMachine(t *testing.T, days int) (*realgoose.Machine, *Store) {
	t.Helper()
	m := realgoose.New(t)
	m.Env["HANSARD_MACHINE"] = "laptop"
	store := Create(t, m.SessionsDir())
	yesterday := time.Now().AddDate(0, 0, -1)
	evening := time.Date(yesterday.Year(), yesterday.Month(), yesterday.Day(), 16, 2, 0, 0, time.Local)
	store.Batch(func() { addEverydayWork(store, evening, days) })

	store.Now = evening.Add(-5 * time.Hour)
	store.NewSession(Session{Title: jobTitle, Type: "scheduled"}, User(Text("Check the dependencies.")), priced(Text("All current."), "small-2", 9000, "estimated"))
	store.Now = evening.Add(-3 * time.Hour)
	erased := store.NewSession(Session{Title: erasedTitle, Folder: "/home/dev/infra"},
		User(Text("How do we upgrade without downtime?")), priced(Text("Use logical replication, then switch over."), "small-2", 4000, "estimated"),
		User(Text("And if it fails?")), priced(Text("Keep the old primary as a quokka fallback."), "small-2", 5000, "estimated"))
	store.Now = evening
	addRefundWork(t, store)
	for _, hints := range []string{"Use tabs.\nRun go test before a commit.\n", "Use tabs.\nRun make test before a commit.\nKeep money in cents.\n"} {
		putFiles(t, m.Dir, map[string]string{".goosehints": hints})
		m.Hansard("memory", "backup", "--project", m.Dir)
	}
	m.Hansard("import")

	store.Now = evening.Add(-2 * time.Hour)
	store.Truncate(erased, 2)
	m.Hansard("import")
	store.Compact(erased, "We chose logical replication.")
	store.Turn(erased, "Write the runbook.", "It is in `docs/upgrade.md`.")
	m.Hansard("import")
	store.Now = time.Now()
	return m, store
}

func priced(block Block, model string, input int64, source string) Message {
	message := Assistant(block)
	message.Model = model
	message.Usage = Usage{Input: input, Output: input / 40, CacheRead: input * 7 / 10, Cost: float64(input) * 2e-6, CostSource: source}
	return message
}

func addEverydayWork(s *Store, end time.Time, days int) {
	random := rand.New(rand.NewPCG(5, 5))
	titles := []string{
		"Add rate limits to the public API", "Why does the image build take nine minutes?", "Make the basket test less flaky", "Draft the release notes",
		"Move sessions from Redis to signed cookies", "Explain the invoice numbering", "Rotate the staging certificates", "Speed up the product search query",
		"Retry webhooks after a timeout", "Remove the old checkout flag", "Index orders by customer and date",
	}
	for day, n := days, 0; day > 0; day-- {
		for hour := range 1 + random.IntN(3) {
			if s.Now = end.AddDate(0, 0, -day).Add(time.Duration(hour*97-random.IntN(60)-200) * time.Minute); s.Now.Weekday() == time.Sunday {
				continue
			}
			n++
			session := Session{Title: titles[n%len(titles)], Folder: filepath.ToSlash("/home/dev/" + []string{"shop", "infra", "shop", "website"}[n%4])}
			if n%9 == 0 {
				session.Title, session.Type = jobTitle, "scheduled"
			}
			id := s.NewSession(session, User(Text(session.Title)))
			for call := range 1 + random.IntN(12) {
				s.Append(id, Assistant(Shell(fmt.Sprint(call), "make test")), User(ShellResult(fmt.Sprint(call), "ok", random.IntN(12)/11)))
			}
			s.Append(id, priced(Text("Done, and the tests pass."), []string{"large-5", "small-2"}[n%3/2], 500_000+random.Int64N(900_000), []string{"provider_reported", "estimated"}[n%3/2]))
		}
	}
}

// receipt is a picture of three grey lines.
func receipt(t *testing.T) []byte {
	paper := image.NewGray(image.Rect(0, 0, 120, 70))
	for i := range paper.Pix {
		if paper.Pix[i] = 250; image.Pt(i%120, i/120%20).In(image.Rect(12, 12, 108, 18)) {
			paper.Pix[i] = 200
		}
	}
	var file bytes.Buffer
	must.Do(png.Encode(&file, paper))
	return file.Bytes()
}

func addRefundWork(t *testing.T, s *Store) {
	step := func(block Block) Message { return priced(block, "large-5", 41_300, "provider_reported") }
	id := s.NewSession(Session{Title: refundTitle},
		User(Text("A $10.00 order split three ways refunds $9.99. Find out why and fix it.")),
		step(Thinking("Three equal shares of 1000 cents leave one over. The remainder is probably dropped.")),
		step(Shell("test", "go test ./billing -run Refund")), User(ShellResult("test", "--- FAIL: TestRefundSplit\n    got 999, want 1000 (pangolin)\nFAIL", 1)),
		step(Text("`splitAmount` divides and **drops the remainder**. I will give the spare cents to the first shares.")),
		step(Call("edit", "edit", Args{"path": "billing/split.go",
			"before": "for i := range shares {\n\tshares[i] = total / n\n}\nreturn shares",
			"after":  "for i := range shares {\n\tshares[i] = total / n\n\tif i < total%n {\n\t\tshares[i]++ // one spare cent each\n\t}\n}\nreturn shares"})),
		User(Result("edit", Text("Edited billing/split.go"))),
		step(Shell("commit", `go test ./... && git commit -am "Share out the remainder"`)),
		User(ShellResult("commit", "[main 4f2a9c1] Share out the remainder\n 1 file changed, 3 insertions(+)", 0)),
		step(Text("Fixed. The shares now always add up to the total:\n\n```go\nsplitAmount(1000, 3) // [334 333 333]\n```")))
	s.NewSession(Session{Title: childTitle, Type: "sub_agent", Parent: id}, User(Text("List the callers.")), priced(Text("Only refunds call it."), "small-2", 7000, "estimated"))
	s.Append(id, User(Text("Does the receipt look right now?"), Image(receipt(t))), step(Text("Yes: the three lines make $10.00.")))
}
