package logtext

import (
	"errors"
	"io/fs"
	"strings"

	"hansard/archive"
	"hansard/internal/conversation"
	"hansard/internal/raw"
)

// Reader reads single messages of a log. It serves one goroutine.
type Reader struct {
	rows   *archive.Reader
	decode Decoder
	// missing is why the log could not be opened.
	missing error
}

// Open never fails: what cannot be read shows as unreadable, and stops nothing else.
func Open(home archive.Archive, id archive.LogID, decode Decoder) *Reader {
	rows, err := home.OpenReader(id)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("its log is missing")
	}
	return &Reader{rows: rows, decode: decode, missing: err}
}

func (r *Reader) Close() {
	if r.rows != nil {
		_ = r.rows.Close()
	}
}

// Row returns the raw row at a location.
func (r *Reader) Row(at conversation.Location) (raw.Row, error) {
	if r.missing != nil {
		return raw.Row{}, r.missing
	}
	return r.rows.Row(at)
}

// Message returns an entry's message, or a stand-in that says why it is unreadable.
func (r *Reader) Message(entry conversation.Entry) *conversation.Message {
	row, err := r.Row(entry.Location)
	if err == nil {
		if message := r.decode(row).Message; message != nil {
			return message
		}
		err = errors.New("the catalog does not match the log")
	}
	return &conversation.Message{Blocks: []conversation.Block{
		{Kind: conversation.BlockUnreadable, Text: err.Error() + verifyAdvice},
	}}
}

const verifyAdvice = "; run `hansard verify`"

// IsStandIn tells a message that the archive has lost from one that was unreadable at its source.
func IsStandIn(message *conversation.Message) bool {
	blocks := message.Blocks
	return len(blocks) == 1 && blocks[0].Kind == conversation.BlockUnreadable && strings.HasSuffix(blocks[0].Text, verifyAdvice)
}

// Header returns the header that an outline points to, or nil.
func (r *Reader) Header(outline conversation.Outline) *conversation.Header {
	if !outline.HasHeader {
		return nil
	}
	row, err := r.Row(outline.Header)
	if err != nil {
		return nil
	}
	return r.decode(row).Header
}
