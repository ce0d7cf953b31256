package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hansard/archive"
	"hansard/internal/blank"
	"hansard/internal/conversation"
	"hansard/internal/logtext"
	"hansard/internal/raw"
)

// TextSearch is where secrets were found.
type TextSearch struct {
	// Logs hold a secret in some row.
	Logs []archive.LogID
	// Known is set if a tombstone has the secret already.
	Known bool
}

// FindText looks through every log for a text, and refuses one that cannot be blanked without harm.
func (im *Importer) FindText(ctx context.Context, text string, blanker *blank.Blanker) (TextSearch, error) {
	sizes, err := im.Archive.Sizes()
	if err != nil {
		return TextSearch{}, err
	}
	var found lockedList[archive.LogID]
	err = eachLog(ctx, slices.Collect(maps.Keys(sizes)), func(id archive.LogID) error {
		log, err := im.Archive.Open(id)
		if err != nil {
			return nil // ForgetText reports it
		}
		holds, err := im.holdsText(ctx, blanker, log)
		if holds {
			found.add(id)
		}
		return err
	})
	stones, _ := im.Archive.Tombstones()
	return TextSearch{Logs: sortedIDs(found.items), Known: stones.Blanker.Text(text) == blank.Mark}, err
}

func (im *Importer) holdsText(ctx context.Context, blanker *blank.Blanker, log *archive.Log) (holds bool, refusal error) {
	header := log.Header
	for _, name := range []string{header.Key.ID, header.Key.Created, header.Store, header.Machine} {
		if blanker.Text(name) != name {
			return true, fmt.Errorf("the text is part of the id, time or path by which %s is filed, which cannot be blanked; give a longer text, or forget that by its id", log.ID.Short())
		}
	}
	decode := logtext.DecoderFor(im.Sources, header.Source)
	err := log.Replay(ctx, archive.Visitor{Row: func(row archive.StoredRow) {
		if edited, changed := blanker.Row(row.Row); changed {
			if holds = true; refusal == nil && shape(decode, row.Row) != shape(decode, edited) {
				refusal = errors.New("the text is part of how messages are stored, and blanking it would make them unreadable; give a longer text")
			}
		}
	}})
	return holds, cmp.Or(refusal, err)
}

// shape describes what a row decodes to, leaving out everything that was said.
func shape(decode logtext.Decoder, row raw.Row) string {
	part := decode(row)
	parts := []string{fmt.Sprint(part.Header != nil, part.Spend != nil, part.Damage != "")}
	if message := part.Message; message != nil {
		parts = append(parts, fmt.Sprint(message.Role, message.Time, message.Hidden, message.OutOfContext))
		for _, block := range message.Blocks {
			parts = append(parts, string(block.Kind))
		}
		var places conversation.Place
		message.EachText(func(place conversation.Place, _ string) { places |= place })
		parts = append(parts, fmt.Sprint(places))
	}
	return strings.Join(parts, " ")
}
