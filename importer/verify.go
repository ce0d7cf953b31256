package importer

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"hansard/archive"
	"hansard/archive/catalog"
	"hansard/index"
)

// What a Finding can be about, besides the kinds of log.
const (
	PartCatalog   = "catalog"
	PartIndex     = "index"
	PartTombstone = "tombstone"
)

// Finding is something wrong with one part of the archive.
type Finding struct {
	Part     string `json:"part"`
	ID       string `json:"id,omitempty"`
	SourceID string `json:"source_id,omitempty"`
	Title    string `json:"title,omitempty"`
	Path     string `json:"path,omitempty"`
	Problem  string `json:"problem"`

	// loss is set if the problem is something gone from a log, which a repair either mends or accepts.
	loss bool
	log  archive.LogID
}

// Verdict is the outcome of checking an archive.
type Verdict struct {
	Logs      int       `json:"logs"`
	Revisions int       `json:"revisions"`
	Bytes     int64     `json:"bytes"`
	Damage    []Finding `json:"damage"`
	// Notes are no failure: mended damage that cost no revision, and losses that a repair has accepted.
	Notes []Finding `json:"notes"`
}

// Verify checks every log against itself, its store's log and the tombstones, and catalog and index against the logs.
// It changes nothing, except to finish an interrupted run or make a catalog or index that was deleted.
func (im *Importer) Verify(ctx context.Context, progress func(done, total int)) (verdict Verdict, err error) {
	err = im.Locked(ctx, func() error {
		verdict, err = im.verifyLocked(ctx, progress)
		return err
	})
	return verdict, err
}

func (im *Importer) verifyLocked(ctx context.Context, progress func(done, total int)) (Verdict, error) {
	if im.Archive.Pending() || im.derivedAbsent() {
		if err := im.CatchUpLocked(ctx); err != nil {
			return Verdict{}, err
		}
	}
	survey, err := im.survey(ctx)
	if err != nil {
		return Verdict{}, err
	}
	v := &verification{
		Importer: im, ctx: ctx, survey: survey, progress: progress, accepted: im.acceptedLosses(),
		Verdict: Verdict{Damage: []Finding{}, Notes: []Finding{}}, derived: map[string]string{},
	}
	if v.stones, err = im.Archive.Tombstones(); err != nil {
		v.Damage = append(v.Damage, Finding{Part: PartTombstone, Problem: errorText(err)})
	}
	if err = v.loadCatalog(); v.view != nil {
		defer v.view.Close()
	}
	if err != nil {
		v.view, v.derived[PartCatalog] = nil, errorText(err)
	} else if err := v.loadIndex(); err != nil {
		v.indexed, v.derived[PartIndex] = nil, errorText(err)
	}
	if err := eachLog(ctx, slices.Concat(survey.stores, survey.conversations), v.checkLog); err != nil {
		return Verdict{}, err
	}
	v.checkMissing()
	return v.conclude(), nil
}

// derivedAbsent tells a catalog or index that was deleted, or made by another release, from one that is damaged.
func (im *Importer) derivedAbsent() bool {
	view, err := catalog.Read(im.Archive.Home)
	if err != nil {
		return errors.Is(err, catalog.ErrUnusable)
	}
	defer view.Close()
	shards, _ := view.Shards()
	files, err := os.ReadDir(index.Folder(im.Archive.Home))
	return len(shards) > 0 && len(files) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist))
}

type verification struct {
	*Importer
	*survey
	ctx      context.Context
	progress func(done, total int)
	stones   *archive.Tombstones
	accepted map[archive.LogID]string
	// indexed has the passages that the index covers for each of the catalog's rows. It is nil if the index is unreadable.
	indexed map[int64][]index.Span

	// mutex guards what follows while logs are checked.
	mutex sync.Mutex
	Verdict
	// view is nil if the catalog is unreadable.
	view *catalog.View
	// derived has the first problem of the catalog and of the index. One is enough, since either is made again whole.
	derived map[string]string
}

func (v *verification) loadCatalog() (err error) {
	if v.view, err = catalog.Read(v.Archive.Home); err != nil {
		return err
	}
	if err := v.view.Check(); err != nil {
		return err
	}
	_, err = v.view.Stores()
	return err
}

// known returns what the catalog has of a log, whose Row is 0 if that is nothing. The caller holds the mutex.
func (v *verification) known(id archive.LogID) (log catalog.Log) {
	if v.view != nil {
		log, _ = v.view.Log(id) // a row that cannot be read does not match its log
	}
	return log
}

func (v *verification) loadIndex() error {
	shards, err := Shards(v.view)
	for i := 0; i < len(shards) && err == nil; i++ {
		err = cmp.Or(v.ctx.Err(), shards[i].Check(v.Archive.Home, true))
	}
	if err != nil {
		return err
	}
	opened, err := index.Open(v.Archive.Home, shards)
	if err != nil {
		return err
	}
	defer opened.Close()
	spans, err := opened.Spans()
	slices.SortFunc(spans, func(a, b index.Span) int { return cmp.Compare(a.First, b.First) })
	v.indexed = map[int64][]index.Span{}
	for _, span := range spans {
		v.indexed[span.Log] = append(v.indexed[span.Log], span)
	}
	return err
}

// checkMissing finds logs that the catalog or this home's own stores know of, and that are not there.
func (v *verification) checkMissing() {
	var expected []archive.LogID
	if v.view != nil {
		var err error
		if expected, err = v.view.LogIDs(); err != nil {
			v.noteDerived(PartCatalog, errorText(err))
		}
	}
	for id := range v.records {
		if id.Writer == v.writer {
			expected = append(expected, id)
		}
	}
	expected = slices.AppendSeq(expected, maps.Keys(v.accepted))
	for _, id := range slices.Compact(sortedIDs(expected)) {
		if _, exists := v.sizes[id]; !exists && !v.stones.HasLog(id) {
			v.reportLoss(v.finding(id, v.identity(id), "its log is missing"))
		}
	}
}

// checkRecorded compares what the catalog has of the stores' logs, once those are known to be sound.
func (v *verification) checkRecorded() {
	recorded, err := v.view.Recorded()
	same := err == nil && len(recorded) == len(v.records)
	for _, record := range recorded {
		same = same && record.SessionRecord == v.lastRecord(archive.LogID{Writer: record.Store.Writer, Name: record.Log})
	}
	if !same {
		v.noteDerived(PartCatalog, "it does not match the stores' logs")
	}
}

func (v *verification) finding(id archive.LogID, header archive.Header, problem string) Finding {
	finding := Finding{Part: header.Kind, ID: id.Short(), SourceID: header.Key.ID, Path: v.Archive.Path(id), Problem: problem, log: id}
	known := v.known(id)
	if id.IsStore() {
		finding.ID, finding.Title = "", cmp.Or(header.Store, known.Header.Store)
	} else if known.Row != 0 {
		summary, _ := v.view.ByRow(known.Row)
		finding.Part, finding.SourceID, finding.Title = known.Header.Kind, known.Header.Key.ID, summary.Title
	}
	return finding
}

func (v *verification) reportLoss(finding Finding) {
	if finding.loss = true; v.accepted[finding.log] != finding.Problem {
		v.Damage = append(v.Damage, finding)
		return
	}
	finding.Problem += "; this stays lost, as a repair could not mend this log"
	v.Notes = append(v.Notes, finding)
}

// reportMended keeps lost revisions a failure until a repair accepts them. An import mends a log
// unasked, and must not hide a loss while a backup could still undo it.
func (v *verification) reportMended(finding Finding, revisionsLost bool) {
	if finding.loss = revisionsLost; revisionsLost && v.accepted[finding.log] != finding.Problem {
		v.Damage = append(v.Damage, finding)
	} else {
		v.Notes = append(v.Notes, finding)
	}
}

func (v *verification) noteDerived(part, problem string) {
	v.derived[part] = cmp.Or(v.derived[part], problem)
}

func (v *verification) conclude() Verdict {
	isStore := func(f Finding) bool { return f.log.IsStore() }
	if v.view != nil && !slices.ContainsFunc(slices.Concat(v.Damage, v.Notes), isStore) {
		v.checkRecorded()
	}
	for _, findings := range [][]Finding{v.Damage, v.Notes} {
		slices.SortFunc(findings, func(a, b Finding) int {
			return cmp.Or(cmp.Compare(a.Part, b.Part), cmp.Compare(a.SourceID, b.SourceID), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Problem, b.Problem))
		})
	}
	if problem := v.derived[PartCatalog]; problem != "" {
		v.Damage = append(v.Damage, Finding{Part: PartCatalog, Path: catalog.Path(v.Archive.Home), Problem: problem})
	}
	if problem := v.derived[PartIndex]; problem != "" {
		v.Damage = append(v.Damage, Finding{Part: PartIndex, Path: index.Folder(v.Archive.Home), Problem: problem})
	}
	return v.Verdict
}
