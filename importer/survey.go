package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"hansard/archive"
)

// survey is what the logs say of each other, read without the catalog.
type survey struct {
	home   archive.Archive
	writer string
	sizes  map[archive.LogID]int64
	// stores and conversations are the files present. Memory files count as conversations.
	stores, conversations []archive.LogID
	headers               map[archive.LogID]archive.Header
	// records has all that a store's log said of each log, in order, and recorder that store.
	records  map[archive.LogID][]archive.SessionRecord
	recorder map[archive.LogID]archive.LogID
}

func (im *Importer) survey(ctx context.Context) (s *survey, err error) {
	s = &survey{
		home: im.Archive, writer: im.Archive.Writer(), headers: map[archive.LogID]archive.Header{},
		records: map[archive.LogID][]archive.SessionRecord{}, recorder: map[archive.LogID]archive.LogID{},
	}
	if s.sizes, err = im.Archive.Sizes(); err != nil {
		return nil, err
	}
	for _, id := range sortedIDs(slices.Collect(maps.Keys(s.sizes))) {
		if !id.IsStore() {
			s.conversations = append(s.conversations, id)
		} else if err := s.readStore(ctx, id); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *survey) readStore(ctx context.Context, store archive.LogID) error {
	s.stores = append(s.stores, store)
	log, err := s.home.Open(store)
	if err != nil {
		return nil // whoever visits the log itself reports it
	}
	s.headers[store] = log.Header
	return log.Replay(ctx, archive.Visitor{Snapshot: func(snapshot archive.Snapshot) {
		for _, session := range snapshot.Sessions {
			if id := (archive.LogID{Writer: store.Writer, Name: session.Log}); id.Valid() && !id.IsStore() {
				s.records[id], s.recorder[id] = append(s.records[id], session), store
			}
		}
	}})
}

func (s *survey) lastRecord(id archive.LogID) (last archive.SessionRecord) {
	if records := s.records[id]; len(records) > 0 {
		last = records[len(records)-1]
	}
	return last
}

// identity stands in for a header that is lost.
func (s *survey) identity(id archive.LogID) archive.Header {
	if id.IsStore() {
		return archive.Header{Kind: archive.KindStore, Generation: 1, Writer: id.Writer}
	}
	header := s.lastRecord(id).StandIn(s.headers[s.recorder[id]])
	header.Writer = id.Writer
	return header
}

// open returns a log that expects the length its store recorded, and its header.
func (s *survey) open(id archive.LogID) (*archive.Log, archive.Header, error) {
	log, err := s.home.Open(id)
	if err != nil {
		return nil, archive.Header{}, err
	}
	header := log.Header
	if header.Format == 0 {
		header = s.identity(id)
	}
	// Another machine's store log can arrive before the rest of what it wrote.
	if record := s.lastRecord(id); id.Writer == s.writer && record.Generation == header.Generation {
		log.Expect(record.Length)
	}
	return log, header, nil
}

func sortedIDs(ids []archive.LogID) []archive.LogID {
	slices.SortFunc(ids, func(a, b archive.LogID) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Writer, b.Writer))
	})
	return ids
}
