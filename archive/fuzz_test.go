package archive_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"hansard/archive"
	"hansard/internal/logtext"
	"hansard/internal/raw"
	"hansard/sources/goose"
)

// replayAnyBytes reads a log as an import does, and returns the digests of its rows.
func replayAnyBytes(t *testing.T, data []byte) (digests []raw.Digest) {
	log, err := archive.ParseLog(archive.LogID{}, "fuzz", data)
	if err != nil {
		return nil // a newer format
	}
	log.Expect(int64(len(data)))
	var hasher raw.Hasher
	follower := logtext.NewFollower(goose.Source{}.Decode)
	visitor := follower.Visitor()
	follow := visitor.Row
	visitor.Row = func(row archive.StoredRow) {
		digests = append(digests, hasher.Digest(row.Row))
		if again, err := log.Row(row.At); err != nil || hasher.Digest(again) != digests[len(digests)-1] {
			t.Fatalf("the row at %v reads differently by itself: %v", row.At, err)
		}
		follow(row)
	}
	if log.Replay(t.Context(), visitor) == nil {
		follower.Summary()
	}
	for _, span := range log.Damage {
		if span.From < 0 || span.From >= span.To || span.To > int64(len(data)) {
			t.Fatalf("damage at %v of %d bytes", span, len(data))
		}
	}
	return digests
}

// logOfThreeRevisions has every kind of value, and references.
func logOfThreeRevisions(f *testing.F) []byte {
	path := filepath.Join(f.TempDir(), "log")
	layout := raw.NewLayout("messages", "id", "content_json", "tokens", "odd")
	long := raw.TextValue(`[{"type":"text","text":"` + string(bytes.Repeat([]byte("long "), 30)) + `"}]`)
	var data []byte
	var rows []raw.Row
	for i, odd := range []raw.Value{raw.BlobValue("\x00"), raw.TextValue("\xff"), {}} {
		rows = append(rows, raw.Row{Layout: layout, Values: []raw.Value{raw.IntegerValue(int64(i)), long, raw.RealValue(0.5), odd}})
		log, err := archive.ParseLog(archive.LogID{}, path, data)
		var pending *archive.Pending
		if err == nil {
			pending, err = log.Prepare(f.Context(), raw.NewState(rows), archive.Visitor{})
		}
		if err == nil {
			err = pending.Commit(f.Context(), archive.Header{}, 0, time.Unix(0, 0))
		}
		if err == nil {
			data, err = os.ReadFile(path)
		}
		if err != nil {
			f.Fatal(err)
		}
	}
	return data
}

// FuzzDamagedLog replaces a stretch of a sound log. Rows may be lost, but none is ever changed.
func FuzzDamagedLog(f *testing.F) {
	sound := logOfThreeRevisions(f)
	for at := 0; at < len(sound); at += 60 {
		f.Add(uint16(at), uint8(at%7), []byte("\x28\xb5\x2f\xfd"))
	}
	f.Fuzz(func(t *testing.T, at uint16, length uint8, patch []byte) {
		from := int(at) % len(sound)
		want := replayAnyBytes(t, sound)
		for _, digest := range replayAnyBytes(t, slices.Concat(sound[:from], patch, sound[min(len(sound), from+int(length)):])) {
			if !slices.Contains(want, digest) {
				t.Fatal("damage made a row that was never written")
			}
		}
	})
}

// FuzzLogRecords gets past the checksums: it packs any text into sound frames, cut at form feeds.
func FuzzLogRecords(f *testing.F) {
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	text, err := decoder.DecodeAll(logOfThreeRevisions(f), nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(text)
	f.Add(bytes.ReplaceAll(text, []byte(`{"type":"columns"`), []byte("\f"+`{"type":"columns"`)))
	f.Add([]byte(`{"type":"columns","table":"messages","first":0,"columns":["content_json","id"]}
{"type":"row","values":[{"size":2,"json":[]},1]}
{"type":"row","values":[{"same":[0,1,0]},{"real":"+Inf"}]}
{"type":"commit","revision":2,"tables":[{"table":"messages","keep":5,"add":[[0,2],[0,9]]}]}
{"type":"session","log":"a"}
{"type":"snapshot","number":1}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var data []byte
		for frame := range bytes.SplitSeq(text, []byte("\f")) {
			data = encoder.EncodeAll(frame, data)
		}
		replayAnyBytes(t, data)
	})
}
