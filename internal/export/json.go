package export

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"io"

	"hansard/internal/conversation"
	"hansard/internal/query"
	"hansard/internal/terminal"
)

// version is that of both JSON formats. It rises only if a field goes or changes its meaning.
const version = 1

// jsonWriter writes one object, whose conversations each have the shape of `show --json`.
type jsonWriter struct {
	out             *bufio.Writer
	masked, started bool
	separator       string
}

func (w *jsonWriter) start() {
	if !w.started {
		fmt.Fprintf(w.out, `{"export":%d,"masked":%t,"conversations":[`+"\n", version, w.masked)
	}
	w.started = true
}

func (w *jsonWriter) begin(t *query.Transcript) error {
	var overview bytes.Buffer
	if err := terminal.JSONEncoder(&overview).Encode(t); err != nil {
		return err
	}
	if w.started {
		fmt.Fprint(w.out, ",")
	}
	w.start()
	w.separator = ""
	_, err := fmt.Fprintf(w.out, `%s,"transcript":[`+"\n", bytes.TrimSuffix(overview.Bytes(), []byte("}\n")))
	return err
}

func (w *jsonWriter) message(message query.Message) error {
	fmt.Fprint(w.out, w.separator)
	w.separator = ","
	return terminal.JSONEncoder(w.out).Encode(message)
}

func (w *jsonWriter) end() error {
	_, err := fmt.Fprintln(w.out, "]}")
	return err
}

func (w *jsonWriter) close() {
	w.start()
	fmt.Fprintln(w.out, "]}")
}

// linesWriter writes a session record, a record for each message, and a closing record that proves them whole.
type linesWriter struct {
	masked  bool
	sum     hash.Hash
	encoder *json.Encoder
	closing closingRecord
}

type closingRecord struct {
	Type string `json:"type"`
	ID   string `json:"id"`
	// Messages and ToolCalls count what was written, erased turns too.
	Messages  int               `json:"messages"`
	ToolCalls int               `json:"tool_calls"`
	Totals    conversation.Bill `json:"totals"`
	SHA256    string            `json:"sha256"`
}

func newLinesWriter(out io.Writer, masked bool) *linesWriter {
	sum := sha256.New()
	return &linesWriter{masked: masked, sum: sum, encoder: terminal.JSONEncoder(io.MultiWriter(out, sum))}
}

func (w *linesWriter) begin(t *query.Transcript) error {
	w.sum.Reset()
	w.closing = closingRecord{Type: "end", ID: t.ID, Totals: t.Bill}
	return w.encoder.Encode(struct {
		Type   string `json:"type"`
		Export int    `json:"export"`
		Masked bool   `json:"masked"`
		*query.Transcript
	}{"session", version, w.masked, t})
}

func (w *linesWriter) message(message query.Message) error {
	w.closing.Messages++
	for _, block := range message.Blocks {
		if block.Call != nil {
			w.closing.ToolCalls++
		}
	}
	return w.encoder.Encode(struct {
		Type         string `json:"type"`
		Conversation string `json:"conversation"`
		query.Message
	}{"message", w.closing.ID, message})
}

func (w *linesWriter) end() error {
	w.closing.SHA256 = hex.EncodeToString(w.sum.Sum(nil))
	return w.encoder.Encode(w.closing)
}

func (w *linesWriter) close() {}
