package memory

import (
	"context"
	"time"

	"hansard/archive/catalog"
	"hansard/internal/config"
	"hansard/internal/query"
)

// Known is a version of a file that applied to a conversation.
type Known struct {
	Record
	Version    int       `json:"version"`
	ArchivedAt time.Time `json:"archived_at"`
}

// firstSight allows for a project's files being found only once its first conversation is archived.
const firstSight = time.Minute

// KnownDuring lists the versions that were in force while a conversation took place, of the files in its reach.
func (k Keeper) KnownDuring(ctx context.Context, c query.Conversation) ([]Known, error) {
	records, err := k.List(ctx, query.Filter{Machine: c.Machine})
	if err != nil {
		return nil, err
	}
	return query.Get(ctx, k.Archive, func(view *catalog.View) ([]Known, error) {
		known := []Known{}
		for _, record := range records {
			if !record.reaches(c.Folder) || record.Deleted && record.DeletedAt.Before(c.StartedAt) {
				continue
			}
			outline, err := view.Outline(record.log.Row)
			if err != nil {
				return nil, err
			}
			for i, revision := range outline.Revisions {
				replaced := i+1 < len(outline.Revisions) && !outline.Revisions[i+1].At.After(c.StartedAt)
				if late := revision.At.Sub(c.LastActiveAt); !replaced && (late <= 0 || i == 0 && late <= firstSight) {
					known = append(known, Known{record, revision.Number, revision.At})
				}
			}
		}
		return known, nil
	})
}

// reaches reports whether Goose can read the file when it works in folder. Only hints apply to other folders than their own.
func (r Record) reaches(folder string) bool {
	if r.Kind == Hints || r.Kind == Import || r.Kind == Nest {
		return r.Folder == "" || config.Within(r.Folder, folder) || r.Kind != Nest && config.Within(folder, r.Folder)
	}
	return r.Folder == "" || r.Folder == folder
}
