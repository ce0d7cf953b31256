package drive

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

func said(id, block, metadata string) string {
	return fmt.Sprintf(`{"type":"message","message":{"id":%s,"role":"assistant","content":[%s],"metadata":{%s}}}`+"\n", id, block, metadata)
}

func TestTurnTellsAnswersFromFailures(t *testing.T) {
	const (
		complete = `{"type":"complete"}`
		model    = `"inference":{"provider":"openai"}`
		hello    = `{"type":"text","text":"Hello"}`
		stock    = `{"type":"text","text":"Ran into this error: Server error.\n\nPlease retry."}`
		call     = `{"type":"toolRequest","toolCall":{"value":{"name":"shell"}}}`
	)
	for name, c := range map[string]struct{ stream, text, failure string }{
		"deltas":         {said(`"a"`, hello, model) + said(`"a"`, hello, model) + complete, "HelloHello\n", ""},
		"around a tool":  {said(`"a"`, hello+","+call, "") + said(`"b"`, hello, "") + complete, "Hello\nHello\n", ""},
		"stock text":     {said(`"a"`, hello, model) + said(`"msg_1"`, stock, "") + complete, "Hello\n", "model: Server error."},
		"1.34":           {said("null", stock, "") + complete, "", "model: Server error."},
		"quoted":         {said(`"msg_1"`, stock, model) + complete, "Ran into this error: Server error.\n\nPlease retry.\n", ""},
		"then recovered": {said("null", stock, "") + said(`"a"`, hello, "") + complete, "Hello\n", ""},
		"no credit":      {said("null", `{"type":"systemNotification","notificationType":"creditsExhausted","msg":"Pay"}`, "") + complete, "", "Pay"},
		"error event":    {`{"type":"error","error":"Denied"}`, "", "Denied"},
		"plain text":     {"Unknown provider\n", "", "Unknown provider"},
		"silence":        {complete, "", "empty answer from its model"},
	} {
		for _, size := range []int{1, 7, 1 << 20} {
			var out strings.Builder
			reply := &turn{out: &out, progress: io.Discard}
			for piece := range slices.Chunk([]byte(c.stream), size) {
				_, _ = reply.Write(piece)
			}
			err := reply.finish()
			if out.String() != c.text || (err == nil) != (c.failure == "") || !strings.HasSuffix(fmt.Sprint(err), c.failure) {
				t.Errorf("%s in pieces of %d: %q, %v", name, size, out.String(), err)
			}
		}
	}
}
