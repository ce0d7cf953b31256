//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/dustin/go-humanize"

	"hansard/internal/goosetest"
	"hansard/internal/goosetest/realgoose"
)

func TestApp(t *testing.T) {
	m, _ := sampleMachine(t, 0)
	shared := serveAndOpen(t, m)
	for _, flow := range []struct {
		name string
		run  func(*tab)
	}{
		{"list", listAndFilters}, {"conversation", readConversation}, {"revisions", readRevisions}, {"search", searchAsYouType},
		{"find", findInConversation}, {"keyboard", useKeyboard}, {"memory", readMemory}, {"themes", switchThemes},
		{"usage", func(b *tab) { readUsage(b, m) }}, {"narrow", useNarrowWindow},
	} {
		t.Run(flow.name, func(t *testing.T) {
			b := &tab{t: t, ctx: shared.ctx, origin: shared.origin}
			b.open("/")
			flow.run(b)
		})
	}
}

func listAndFilters(b *tab) {
	b.seeRows(refundTitle, erasedTitle)
	b.click(".folded a", "Show")
	b.seeRows(refundTitle, childTitle, erasedTitle, jobTitle)
	b.click("summary", "Filter & sort")
	for _, step := range []struct {
		name, value string
		want        []string
	}{
		{"sort", "title", []string{childTitle, jobTitle, erasedTitle, refundTitle}}, {"kind", "job", []string{jobTitle}},
		{"model", "large-5", []string{refundTitle}}, {"since", "today", nil}, {"folder", "/home/dev/infra", []string{erasedTitle}},
		{"tool", "edit", []string{refundTitle}}, {"until", "2020-01-01", nil}, {"file", "split.go", []string{refundTitle}},
		{"source", "goose", []string{refundTitle, childTitle, erasedTitle, jobTitle}}, {"commit", "4f2a9c1", []string{refundTitle}},
		{"machine", "laptop", []string{refundTitle, childTitle, erasedTitle, jobTitle}},
	} {
		b.choose(step.name, step.value)
		b.see(".chip", step.value)
		b.seeRows(step.want...)
		b.choose(step.name, map[string]string{"kind": "all"}[step.name])
		b.until(`!shown(".chip", %q)`, step.value)
	}
	b.choose("model", "large-5")
	b.seeRows(refundTitle)
	b.do(chromedp.Reload())
	b.seeRows(refundTitle)
	b.click(".chip", "large-5")
	b.seeRows(refundTitle, childTitle, erasedTitle, jobTitle)
	b.text("history.back()")
	b.seeRows(refundTitle)
}

func readConversation(b *tab) {
	b.click(".row", refundTitle)
	b.see(".markdown strong", "drops the remainder")
	b.see(".markdown .t-comment", "334")
	b.see(".message header", "large-5")
	b.until(`$(".attachment img").naturalWidth === 120 && !$("details[open]")`)
	b.click(".reasoning summary", "Reasoning")
	b.see(".reasoning .body", "probably dropped")
	b.click(".failed summary", "go test ./billing")
	b.see(".failed .body", "got 999, want 1000")
	b.click("summary", "billing/split.go")
	b.see(".diff ins", "one spare cent each")
	for _, fact := range []string{"$0.5782", "289,100", "split.go billing", "4f2a9c1"} {
		b.see("#about", fact)
	}
	b.click("summary", "Export")
	b.see("#export a", "Markdown")
	b.until(`(await (await fetch(shown("#export a", "Markdown").href)).text()).includes("drops the remainder")`)
	b.press(kb.Escape)
	b.click("#about a", childTitle)
	b.see(".message", "Only refunds call it.")
	b.click("#about a", refundTitle)
	b.see(".row[aria-current]", refundTitle)
}

func readRevisions(b *tab) {
	b.click(".row", erasedTitle)
	b.see(".notices", "no longer has 2 messages")
	b.see(".erased", "quokka")
	b.until(`$$(".compaction").length === 1 && shown(".message:has(.compaction)", "We chose logical replication.")`)
	b.click("summary", "3 revisions")
	b.click(".revisions a", "2 erased")
	b.see(".erased.target", "And if it fails?")
	b.click("summary", "3 revisions")
	b.click(".revisions a", "2. truncated")
	b.until(`$$(".message").length === 2 && !$(".erased")`)
	b.click("summary", "Revision 2 of 3")
	b.click(".revisions a", "1. created")
	b.see(".erased", "later erased in Goose")
	b.text("history.back()")
	b.see("summary", "Revision 2 of 3")
}

func searchAsYouType(b *tab) {
	b.press("/pango")
	b.see(".hit mark", "pangolin")
	b.press("lin" + kb.Enter)
	b.until(`document.activeElement.matches(".hit")`)
	b.press(kb.Enter)
	b.see(".failed[open].target", "want 1000")
	b.until(`marked().some((range) => String(range) === "pangolin" && inView(range))`)
	b.text("history.back()")
	b.until(`$("#search input").value === "pangolin" && shown(".hit")`)
	b.click(".segments a", "Prompts")
	b.see("h1", "No match")
	b.open("/search?q=quokka")
	b.click(".hit", "erased since")
	b.see(".erased.target", "quokka")
	b.open("/search?q=qoukka")
	b.click("a", "quokka")
	b.seeRows(erasedTitle)
	b.open("/search?q=cents&in=memory")
	b.click(".hit", ".goosehints")
	b.see(".memory-file .code", "Keep money in cents.")
}

func findInConversation(b *tab) {
	b.click(".row", refundTitle)
	b.see("h1", refundTitle)
	b.press("fSPARE cent")
	b.see("#find output", "1 of 2")
	b.press(kb.Enter)
	b.see("#find output", "2 of 2")
	b.until(`marked().some((range) => range.startContainer.parentElement.closest("details[open] ins"))`)
	b.press(kb.Escape)
	b.until(`!shown("#find") && !marked().length && shown("#transcript")`)
}

func useKeyboard(b *tab) {
	b.press("jjk")
	b.see(".row:focus", refundTitle)
	b.press("j" + kb.Enter)
	b.see("h1", erasedTitle)
	b.press("k" + kb.Enter)
	b.see("h1", refundTitle)
	b.press("/cent")
	b.see(".hit", "one cent")
	b.press(kb.Escape)
	b.see("h1", refundTitle)
	b.press(kb.Escape)
	b.see("h1", "Choose a conversation")
}

func readMemory(b *tab) {
	b.click("#tabs a", "Memory")
	b.click(".row", ".goosehints")
	b.see(".diff del", "Run go test")
	b.see(".diff ins", "Keep money in cents.")
	b.click(".revisions a", "Version 1")
	b.see(".code:not(.diff)", "Run go test")
	b.click("button", "Back up now")
	b.see("[role=status]", "Files changed: 0")
}

func switchThemes(b *tab) {
	const background = "getComputedStyle(document.body).backgroundColor"
	b.prefer("light")
	light := b.text(background)
	b.prefer("dark")
	b.until(background+" !== %q", light)
	b.click("#theme", "")
	b.do(chromedp.Reload())
	b.until(background+" === %q", light)
	b.click("#theme", "")
	b.until(background+" !== %q", light)
}

func readUsage(b *tab, m *realgoose.Machine) {
	type tally struct {
		Input int64 `json:"input_tokens"`
		Cost  float64
	}
	usage := realgoose.HansardJSON[struct{ Headline, Jobs, Totals tally }](m, "usage")
	b.click("#tabs a", "Usage")
	b.see("#totals tr", "Input tokens"+humanize.Comma(usage.Headline.Input)+humanize.Comma(usage.Jobs.Input)+humanize.Comma(usage.Totals.Input))
	b.see("#totals tr", fmt.Sprintf("Cost$%.4f$%.4f$%.4f", usage.Headline.Cost, usage.Jobs.Cost, usage.Totals.Cost))
	b.see(".legend", "ReportedEstimated")
	b.see(".chart rect.second", "")
	b.see(".calendar .level-4", "4 conversations")
	b.see("#by-folder", "infra")
	b.see("#by-tool tr", "2150%")
	b.click("#by-model a", "large-5")
	b.see("#totals tr", "Input tokens289,100289,100")
}

func useNarrowWindow(b *tab) {
	b.resize(390, 800)
	defer b.resize(1440, 900)
	b.click(".row", refundTitle)
	b.until(`shown(".message") && !shown("#list") && !shown("#about")`)
	b.click("button", "Details")
	b.see("#about", "4f2a9c1")
	b.click(".back", "")
	b.see("#list", erasedTitle)
}

func TestAppFirstRunAndSettings(t *testing.T) {
	m := realgoose.New(t)
	b := serveAndOpen(t, m)
	b.see(".no-store", m.SessionsDir())
	goosetest.PutCase(t, m.SessionsDir(), "12-one-bad-row/step2")
	b.do(chromedp.Reload())
	b.see(".store", "not imported yet")
	b.click("button", "Import now")
	b.see(".row .badge", "damaged")

	b.click("#tabs a", "Settings")
	b.see("#job", "added")
	b.see("#watcher", "not running")
	skipped := realgoose.HansardJSON[struct{ Skipped []struct{ Reason string } }](m, "import").Skipped
	b.see("#skipped dd", skipped[0].Reason)
	b.click("label", "Custom")
	b.click("#source-goose:enabled:checked", "")
	b.see("#import-now:disabled", "")
	wantAll(t, m.Hansard("import").Stderr, "No source is enabled")
	b.click("label", "Automatic")
	b.click("#import-now:enabled", "")
	b.see("#job", "0 added")
	startWatcher(t, m)
	b.see("#watcher .green", "running")
}

func TestAppFollowsGoose(t *testing.T) {
	m := realgoose.New(t, realgoose.Reply("Plant", "Planted."), realgoose.Rule{When: "Water", Steps: []realgoose.Step{realgoose.Shell("echo drizzle"), {Text: "Watered."}}},
		realgoose.Reply("Prune", strings.Repeat("Snip.\n\n", 60)+"Pruned."), realgoose.Reply("Rest", "Resting."))
	id := m.Run("Plant a quince")
	m.Hansard("import")
	b := serveAndOpen(t, m)
	b.click(".row", "")
	b.see(".message", "Planted.")
	m.Resume(id, "Water it")
	b.click("summary", "echo drizzle")
	b.see(".body", "Result")
	m.Resume(id, "Prune it")
	b.until(`inView(shown(".markdown p", "Pruned.")) && shown("details[open]", "drizzle")`)
	m.Resume(id, "/clear")
	b.see(".erased", "Pruned.")
	m.Run("Rest now")
	b.until(`$$(".row").length === 2`)
	b.check(b.server.Process.Kill())
	b.see("#offline", "not answering")
}

func TestAppScrollsALongConversation(t *testing.T) {
	m := realgoose.New(t)
	goosetest.WriteBigCase(t, m.SessionsDir(), false)
	store := goosetest.Open(t, m.SessionsDir())
	store.Batch(func() {
		for n := range 120 {
			store.Chat(fmt.Sprint("Errand ", n), "Go.", "Gone.")
		}
	})
	m.Hansard("import")
	b := serveAndOpen(t, m)
	b.until(`($("#list").scrollTop = 1e6) && $$(".row").length === 122`)
	b.click(".row", "Many messages")
	b.until(`inView($("#e0")) && $$(".row").length === 122 && $("#list").scrollTop > 1000`)
	b.text(`$("#transcript").scrollTop = 1e9`)
	b.until(`inView($("#e4999")) && !$("#e0") && $$(".message").length < 200`)

	b.open("/c/20260724_1?message=2401")
	b.until(`inView($("#e2400.target")) && $("#e2399")`)
	// Each step up must move the text by just that much, however many chunks load above it.
	if jumps := b.text(`await (async (pane) => { let jumps = 0;
		for (let step = 0; step < 40; step++) {
			const anchor = $$(".message").find(inView), before = anchor.getBoundingClientRect().top;
			pane.scrollTop -= 300;
			await new Promise((done) => setTimeout(done, 40));
			jumps += Math.abs(anchor.getBoundingClientRect().top - before - 300) > 2;
		}
		return jumps })($("#transcript"))`); jumps != "0" {
		t.Errorf("the text jumped %s times", jumps)
	}
	// Faster than chunks load.
	b.text(`await (async (pane) => { for (let step = 0; step < 40; step++) { pane.scrollTop -= 1500; await new Promise(requestAnimationFrame) } })($("#transcript"))`)
	b.until(`$$(".message").filter(inView).length > 5 && $$(".message").length < 200`)
	reading := b.text(`$$(".message").filter(inView)[3].id`)
	b.until(`inView($("#e" + history.state.place.entry))`)
	b.do(chromedp.Reload())
	b.until(`inView($("#%s"))`, reading)
	b.press("ftomato")
	b.until(`inView($("#e4999.target"))`)
	store.Turn("20260724_1", "One more.", "It begins a new chunk.")
	b.until(`inView($("#e5001"))`)
}

func TestAppKeepsHostileTextInert(t *testing.T) {
	m := realgoose.New(t)
	goosetest.PutCase(t, m.SessionsDir(), "18-awkward-text")
	m.Hansard("import")
	b := serveAndOpen(t, m)
	// Every address in this text leads back to the app, where a request for it would be counted.
	hostile := strings.ReplaceAll(`wombat <script>top.ran=1</script> <img src="@" onerror="top.ran=1"> "'></a></pre><iframe src="@"></iframe>
[link](javascript:top.ran=1) ![picture](@) <style>@import "@"</style>`, "@\"", b.origin+"/bait\"")
	hostile = strings.ReplaceAll(hostile, "(@)", "("+b.origin+"/bait)")
	const script = "PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIG9ubG9hZD0idG9wLnJhbj0xIi8+" // an SVG with an onload
	file := func(kind string) goosetest.Block {
		return goosetest.Block(`{"type":"image","mimeType":"` + kind + `","data":"` + script + `"}`)
	}
	reply := goosetest.Assistant(goosetest.Thinking(hostile), goosetest.Text(hostile), goosetest.Call(hostile, hostile, goosetest.Args{hostile: hostile}),
		goosetest.Call("e", "edit", goosetest.Args{"path": hostile, "before": "a", "after": hostile})).Spending(1, 1)
	reply.Model = hostile
	store := goosetest.Open(t, m.SessionsDir())
	id := store.NewSession(goosetest.Session{Title: hostile, Folder: hostile}, goosetest.User(goosetest.Text(hostile), file("image/svg+xml"), file("text/html"), file("image/png")),
		reply, goosetest.User(goosetest.Result(hostile, goosetest.Text(hostile), file("image/svg+xml"))))
	m.Hansard("import")

	for _, path := range []string{"/c/20260610_1", "/search?q=spinach", "/search?q=wombat", "/usage", "/c/" + id} {
		b.open(path)
		b.text(`$$("details").forEach((details) => details.open = true)`)
		b.until(`!$("[data-load]") && $("#page").textContent.includes("<script>")`)
		if active := b.text(`[top.ran, ...$$("#page :is(script, iframe, style, img, b:has(*), [onerror], [href^=javascript i])").map((e) => e.outerHTML),
			...performance.getEntriesByType("resource").map((e) => e.name).filter((name) => name.endsWith("/bait"))].join("")`); active != "" {
			t.Errorf("%s holds %s", path, active)
		}
	}
	b.until(`$$(".attachment a[download]").length === 4`)
	b.until(`(await Promise.all($$(".attachment a").map((a) => fetch(a.href)))).every(({headers}) =>
		headers.get("content-type") === "application/octet-stream" && headers.get("content-disposition").startsWith("attachment"))`)
	for _, word := range []string{"東京", "shallot", "saffron", "sumac", "swede", "salsify", "sesame"} {
		b.open("/search?q=" + word)
		b.click(".hit mark", word)
		b.see(".message.target", word)
	}
}
