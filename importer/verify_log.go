package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/index"
	"hansard/internal/conversation"
	"hansard/internal/logtext"
)

// audit is the check of one log.
type audit struct {
	log       *archive.Log
	header    archive.Header
	known     catalog.Log
	follower  *logtext.Follower
	inspector *inspector
	digests   archive.Digests
	// commits has the fingerprint that each revision states. faults has what is wrong with a revision.
	commits, faults map[int]string
	// mends is the last revision that made earlier damage good.
	mends int
}

const (
	faultLost     = "lost"
	faultPartial  = "incomplete"
	faultMismatch = "altered"

	problemForbidden = "its log holds something that was forgotten"
)

func (v *verification) checkLog(id archive.LogID) error {
	log, header, err := v.open(id)
	if err != nil {
		v.mutex.Lock()
		defer v.mutex.Unlock()
		v.Damage = append(v.Damage, v.finding(id, v.identity(id), "its log cannot be checked: "+errorText(err)))
		return nil
	}
	v.mutex.Lock()
	known := v.known(id)
	v.mutex.Unlock()
	if known.Row != 0 && (log.Header.Format == 0 || known.Header.Generation == header.Generation) {
		log.Expect(known.Length)
	}
	a := &audit{
		log: log, header: header, known: known, commits: map[int]string{}, faults: map[int]string{},
		follower: logtext.NewFollower(logtext.DecoderFor(v.Sources, header.Source)), inspector: v.newInspector(v.stones, id, header),
	}
	if err := log.Replay(v.ctx, a.visitor()); err != nil {
		return err
	}
	a.compare(v.records[id], id.Writer == v.writer)
	v.report(a)
	return nil
}

func (a *audit) visitor() archive.Visitor {
	var follow archive.Visitor
	if !a.log.ID.IsStore() {
		follow = a.follower.Visitor()
	}
	return archive.Visitor{
		Row: func(row archive.StoredRow) {
			a.digests.Add(row)
			if a.inspector.row(row); follow.Row != nil {
				follow.Row(row)
			}
		},
		Commit: func(commit archive.Commit, tables []archive.TableRows) {
			if a.commit(commit, tables); follow.Commit != nil {
				follow.Commit(commit, tables)
			}
		},
		Snapshot: func(snapshot archive.Snapshot) {
			a.inspector.snapshot(snapshot)
			a.need(snapshot.Revision)
		},
	}
}

func (a *audit) commit(commit archive.Commit, tables []archive.TableRows) {
	if commit.Salvaged {
		a.faults[commit.Revision] = faultPartial
		return
	}
	a.commits[commit.Revision] = commit.Fingerprint
	delete(a.faults, commit.Revision)
	switch fingerprint, lost := a.digests.Fingerprint(tables); {
	case lost > 0:
		a.faults[commit.Revision] = faultPartial
	case fingerprint != commit.Fingerprint:
		a.faults[commit.Revision] = faultMismatch
	case commit.Mends:
		a.mends = commit.Revision
	}
}

// need notes a revision that something refers to.
func (a *audit) need(revision int) {
	if revision > 0 && a.commits[revision] == "" && a.faults[revision] == "" {
		a.faults[revision] = faultLost
	}
}

// compare checks the log against what its store recorded. Another writer's log may be behind
// its store's, or have been rewritten here.
func (a *audit) compare(records []archive.SessionRecord, own bool) {
	for _, record := range records {
		stated := a.commits[record.Revision]
		switch {
		case record.Fingerprint == "" || record.Generation < a.header.Generation:
		case !own && (record.Generation > 1 || record.Revision > a.log.Head.Revision):
		case stated == "":
			a.need(record.Revision)
		case stated != record.Fingerprint && a.faults[record.Revision] == "":
			a.faults[record.Revision] = faultMismatch
		}
	}
}

// problem describes all that is wrong with the log, and says whether a later revision has made it good.
func (a *audit) problem() (problem string, mended bool) {
	var parts []string
	if a.log.Size < a.log.Length {
		parts = append(parts, "its log is cut short")
	} else if places := len(a.log.Damage); places == 1 {
		parts = append(parts, "its log is damaged in one place")
	} else if places > 1 {
		parts = append(parts, fmt.Sprintf("its log is damaged in %d places", places))
	}
	mended = !a.log.Damaged()
	byFault := map[string][]int{}
	for _, revision := range slices.Sorted(maps.Keys(a.faults)) {
		byFault[a.faults[revision]] = append(byFault[a.faults[revision]], revision)
		mended = mended && revision < a.mends
	}
	for _, fault := range slices.Sorted(maps.Keys(byFault)) {
		parts = append(parts, describeRevisions(byFault[fault])+" "+fault)
	}
	return strings.Join(parts, "; "), mended
}

// describeRevisions gives "revision 2 is" or "revisions 1-4, 7 are".
func describeRevisions(numbers []int) string {
	if len(numbers) == 1 {
		return fmt.Sprintf("revision %d is", numbers[0])
	}
	var runs []string
	for len(numbers) > 0 {
		length := 1
		for length < len(numbers) && numbers[length] == numbers[0]+length {
			length++
		}
		run := fmt.Sprint(numbers[0])
		if length > 1 {
			run += fmt.Sprint("-", numbers[length-1])
		}
		runs, numbers = append(runs, run), numbers[length:]
	}
	return "revisions " + strings.Join(runs, ", ") + " are"
}

func (v *verification) report(a *audit) {
	id := a.log.ID
	problem, mended := a.problem()
	found := a.inspector.verdict()
	forbidden := v.stones.HasLog(id) || found.copy != nil || found.edits
	var entry *catalog.Entry
	covered := true
	if !id.IsStore() && a.log.Length > 0 {
		summary := a.follower.Summary()
		entry = catalog.NewEntry(describe(a.log, a.known.Row), summary)
		covered = v.indexed == nil || covers(v.indexed[entry.Row], summary.Outline)
	}

	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.Logs, v.Revisions, v.Bytes = v.Logs+1, v.Revisions+len(a.commits), v.Bytes+a.log.Size
	if v.progress != nil {
		v.progress(v.Logs, len(v.sizes))
	}
	switch {
	case forbidden:
		finding := v.finding(id, a.header, problemForbidden)
		finding.SourceID, finding.Title = "", ""
		v.Damage = append(v.Damage, finding)
		return
	case problem != "" && !mended:
		v.reportLoss(v.finding(id, a.header, problem))
		return
	case problem != "":
		v.reportMended(v.finding(id, a.header, fmt.Sprintf("%s; it is whole again from revision %d", problem, a.mends)), len(a.faults) > 0)
	}
	if v.view == nil || a.log.Length == 0 {
		return
	}
	if !v.catalogued(a, entry) {
		v.noteDerived(PartCatalog, "it does not match the log "+id.String())
	} else if !covered {
		v.noteDerived(PartIndex, "it lacks text of "+id.Short())
	}
}

// catalogued takes a nil entry for a store's log.
func (v *verification) catalogued(a *audit, entry *catalog.Entry) bool {
	known, log := a.known, a.log
	if known.Length != log.Length || known.Revision != log.Head.Revision || known.Fingerprint != log.Head.Fingerprint || known.Header.Key != a.header.Key {
		return false
	} else if log.Header.Format != 0 && !sameOrigin(known.Header, log.Header) {
		return false
	} else if entry == nil {
		return true
	}
	holds, _ := v.view.Holds(entry)
	return holds && known.PassageSum == a.follower.PassageSum(known.Passages)
}

func sameOrigin(a, b archive.Header) bool {
	return a.SameEdition(b) && a.Source == b.Source && a.Store == b.Store && a.Machine == b.Machine && a.Owner == b.Owner
}

// covers reports whether spans, in order, include every passage that has text.
func covers(spans []index.Span, outline conversation.Outline) bool {
	for number, passage := range logtext.Passages(outline) {
		for len(spans) > 0 && int(spans[0].End) <= number {
			spans = spans[1:]
		}
		if hasText(passage) && (len(spans) == 0 || int(spans[0].First) > number) {
			return false
		}
	}
	return true
}
