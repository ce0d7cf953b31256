package catalog

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/klauspost/compress/zstd"

	"hansard/internal/conversation"
	"hansard/internal/raw"
	"hansard/internal/zframe"
)

// Outlines and ledgers are kept as runs of varints: a table row for each message would make
// the catalog ten times larger, and JSON would make usage ten times slower.

var squeezer = zframe.NewPacker(zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true), zstd.WithWindowSize(1<<17))

// squeeze also adds a checksum, which SQLite does not keep.
func squeeze(data []byte) []byte { return squeezer.Append(nil, data) }

func unsqueeze(packed []byte) ([]byte, error) {
	data, err := zframe.Unpack(packed)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	return data, nil
}

type squeezedText string

func (t *squeezedText) Scan(value any) error {
	packed, _ := value.([]byte)
	text, err := unsqueeze(packed)
	*t = squeezedText(text)
	return err
}

type packer []byte

func (p *packer) int(n int64) { *p = binary.AppendVarint(*p, n) }

func (p *packer) text(text string) {
	p.int(int64(len(text)))
	*p = append(*p, text...)
}

func (p *packer) flags(flags ...bool) {
	var bits int64
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	p.int(bits)
}

// usage is packed as its difference from another, since a request's input is the last one's and a little more.
func (p *packer) usage(usage, base conversation.Usage) {
	bases := base.Fields()
	for i, field := range usage.Fields() {
		p.int(orMinusOne(*field) - orMinusOne(*bases[i]))
	}
}

func orMinusOne(count conversation.Count) int64 {
	if count.Known {
		return max(0, count.N)
	}
	return -1
}

// unpacker gives zeros once the data runs out, and remembers that it did.
type unpacker struct {
	data   []byte
	broken bool
}

func (u *unpacker) int() int64 {
	n, size := binary.Varint(u.data)
	if size <= 0 {
		u.broken = true
		return 0
	}
	u.data = u.data[size:]
	return n
}

// count reads a length that the remaining data could hold.
func (u *unpacker) count() int {
	n := u.int()
	if n < 0 || n > int64(len(u.data)) {
		u.broken = true
		return 0
	}
	return int(n)
}

func (u *unpacker) take(n int) []byte {
	if n > len(u.data) {
		u.broken = true
		return make([]byte, n)
	}
	taken := u.data[:n]
	u.data = u.data[n:]
	return taken
}

func (u *unpacker) text() string { return raw.String(u.take(u.count())) }

func (u *unpacker) flags(flags ...*bool) {
	bits := u.int()
	for i, flag := range flags {
		*flag = bits&(1<<i) != 0
	}
}

func (u *unpacker) usage(usage conversation.Usage) conversation.Usage {
	for _, field := range usage.Fields() {
		n := u.int() + orMinusOne(*field)
		*field = conversation.Count{N: max(0, n), Known: n >= 0}
	}
	return usage
}

func (u *unpacker) err() error {
	if u.broken || len(u.data) > 0 {
		return fmt.Errorf("%w: a summary is damaged", ErrUnusable)
	}
	return nil
}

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

func (p *packer) spends(spends []conversation.Spend) {
	p.int(int64(len(spends)))
	var last conversation.Spend
	for _, spend := range spends {
		renamed := spend.Model != last.Model || spend.Source != last.Source
		p.flags(spend.Compaction, renamed)
		if renamed {
			p.text(spend.Model)
			p.text(string(spend.Source))
		}
		p.int(spend.At - last.At)
		p.int(spend.Until - spend.At)
		p.usage(spend.Usage, last.Usage)
		last = spend
	}
}

// spends fills an empty slice, which may have room already.
func (u *unpacker) spends(spends []conversation.Spend) []conversation.Spend {
	spends = append(spends, make([]conversation.Spend, u.count())...)
	var last conversation.Spend
	for i := range spends {
		spend, renamed := &spends[i], false
		spend.Model, spend.Source = last.Model, last.Source
		if u.flags(&spend.Compaction, &renamed); renamed {
			spend.Model, spend.Source = u.text(), conversation.CostSource(u.text())
		}
		spend.At = last.At + u.int()
		spend.Until = spend.At + u.int()
		spend.Usage = u.usage(last.Usage)
		last = *spend
	}
	return spends
}

func packSpends(spends []conversation.Spend) []byte {
	var p packer
	p.spends(conversation.MergeSpends(spends))
	return p
}

func packAccount(account conversation.Account) []byte {
	p := make(packer, 0, 64+16*len(account.Spends))
	p.usage(account.Totals, conversation.Usage{})
	p.usage(account.Opening, conversation.Usage{})
	p.spends(account.Spends)
	p.int(int64(len(account.Counters)))
	for _, counter := range account.Counters {
		p.usage(counter, conversation.Usage{})
	}
	return p
}

func unpackAccount(data []byte) (account conversation.Account, err error) {
	u := &unpacker{data: data}
	account.Totals = u.usage(conversation.Usage{})
	account.Opening = u.usage(conversation.Usage{})
	account.Spends = u.spends(nil)
	account.Counters = make([]conversation.Usage, u.count())
	for i := range account.Counters {
		account.Counters[i] = u.usage(conversation.Usage{})
	}
	return account, u.err()
}
