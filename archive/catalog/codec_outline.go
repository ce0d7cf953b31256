package catalog

import (
	"encoding/binary"
	"time"

	"hansard/internal/conversation"
)

func packOutline(outline conversation.Outline) []byte {
	p := make(packer, 0, 64+16*len(outline.Entries))
	p.flags(outline.HasHeader)
	p.int(outline.Header.Frame)
	p.int(int64(outline.Header.Line))
	p.int(int64(len(outline.Entries)))
	var last conversation.Entry
	for _, entry := range outline.Entries {
		p.int(entry.Location.Frame - last.Location.Frame)
		p.int(int64(entry.Location.Line - last.Location.Line))
		p.int(int64(entry.Passage - last.Passage))
		p.int(int64(entry.Number - last.Number))
		p.int(int64(entry.Revision - last.Revision))
		p.flags(entry.Hidden, entry.Prompt, entry.Erased, entry.Stale)
		p, last = append(p, byte(entry.Places)), entry
	}
	// Marks are random, and would keep the rest from compressing if they stood among it.
	for _, entry := range outline.Entries {
		p = binary.LittleEndian.AppendUint64(p, uint64(entry.Mark))
	}
	p.int(int64(len(outline.Titles)))
	for _, title := range outline.Titles {
		p.text(title.Text)
		p.int(int64(title.Passage))
		p.int(int64(title.Revision))
	}
	p.int(int64(len(outline.Revisions)))
	for _, revision := range outline.Revisions {
		p.text(string(revision.Change))
		p.int(revision.At.Unix())
		for _, n := range []int{revision.Number, revision.Messages, revision.Added, revision.Erased} {
			p.int(int64(n))
		}
	}
	return p
}

func unpackOutline(data []byte) (outline conversation.Outline, err error) {
	u := &unpacker{data: data}
	u.flags(&outline.HasHeader)
	outline.Header = conversation.Location{Frame: u.int(), Line: int32(u.int())}
	outline.Entries = make([]conversation.Entry, u.count())
	var entry conversation.Entry
	for i := range outline.Entries {
		entry.Location.Frame += u.int()
		entry.Location.Line += int32(u.int())
		entry.Passage += int32(u.int())
		entry.Number += int32(u.int())
		entry.Revision += int32(u.int())
		u.flags(&entry.Hidden, &entry.Prompt, &entry.Erased, &entry.Stale)
		entry.Places = conversation.Place(u.take(1)[0])
		outline.Entries[i] = entry
	}
	for i := range outline.Entries {
		outline.Entries[i].Mark = conversation.Mark(binary.LittleEndian.Uint64(u.take(8)))
	}
	for range u.count() {
		outline.Titles = append(outline.Titles, conversation.Title{Text: u.text(), Passage: int32(u.int()), Revision: int32(u.int())})
	}
	for range u.count() {
		outline.Revisions = append(outline.Revisions, conversation.Revision{
			Change: conversation.Change(u.text()), At: time.Unix(u.int(), 0).UTC(),
			Number: int(u.int()), Messages: int(u.int()), Added: int(u.int()), Erased: int(u.int()),
		})
	}
	return outline, u.err()
}
