package importer

import (
	"context"

	"hansard/archive"
	"hansard/internal/raw"
)

// offence is how a log goes against the tombstones.
type offence struct {
	// copy is set if the log is a copy of a forgotten conversation.
	copy *subject
	// edits is set if it has a row or record that must change.
	edits bool
}

// inspect replays the log only if a tombstone could apply to it.
func (im *Importer) inspect(ctx context.Context, stones *archive.Tombstones, log *archive.Log, header archive.Header) offence {
	inspector := im.newInspector(stones, log.ID, header)
	if inspector.active {
		_ = log.Replay(ctx, archive.Visitor{Row: inspector.row, Snapshot: inspector.snapshot}) // the caller sees an interrupt
	}
	return inspector.verdict()
}

// inspector follows a replay for whatever a tombstone forbids.
type inspector struct {
	stones        *archive.Tombstones
	subject       subject
	note          func(raw.Row)
	edit          func(raw.Row) (raw.Row, bool, bool)
	active, edits bool
}

func (im *Importer) newInspector(stones *archive.Tombstones, id archive.LogID, header archive.Header) *inspector {
	i := &inspector{stones: stones, subject: subject{log: id, header: header}, edit: im.rowEdit(stones, id, header.Source)}
	if stones.HasKey(keyID, header.Source, header.Key.ID) {
		i.note = im.noter(&i.subject)
	}
	i.active = i.note != nil || !stones.Blanker.Empty() || id.IsStore() && len(stones.Files) > 0
	return i
}

func (i *inspector) row(row archive.StoredRow) {
	if !i.active || i.edits && i.note == nil {
		return
	}
	edited, _, changed := i.edit(row.Row)
	i.edits = i.edits || changed
	if i.note != nil {
		// The tombstone may have been made before a secret was blanked, or after.
		if i.note(row.Row); changed {
			i.note(edited)
		}
	}
}

func (i *inspector) snapshot(snapshot archive.Snapshot) {
	for _, session := range snapshot.Sessions {
		i.edits = i.edits || i.stones.HasLog(archive.LogID{Writer: i.subject.log.Writer, Name: session.Log})
	}
}

func (i *inspector) verdict() offence {
	if i.subject.copyOfForgotten(i.stones) {
		return offence{copy: &i.subject}
	}
	return offence{edits: i.edits}
}
