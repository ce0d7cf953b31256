package goose

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"hansard/internal/conversation"
	"hansard/internal/raw"
)

// Decode says what one row of a database or one line of a legacy file holds.
func (Source) Decode(row raw.Row) conversation.Part {
	switch row.Table {
	case messagesTable:
		return decodeMessage(row)
	case ledgerTable:
		return conversation.Part{Spend: decodeSpend(row)}
	case sessionsTable:
		return conversation.Part{Header: decodeHeader(row.Get)}
	case linesTable:
		if line := row.Field("text"); line != nil {
			var part conversation.Part
			part, line.IsJSON = scanLine(line.Text)
			return part
		}
	}
	return conversation.Part{}
}

func decodeMessage(row raw.Row) conversation.Part {
	message := &conversation.Message{ID: text(row.Get("message_id")), Role: text(row.Get("role")), Time: timeOf(row.Get("created_timestamp"))}
	if message.Time.IsZero() {
		message.Time = timeOf(row.Get("timestamp"))
	}
	part := conversation.Part{Message: message, Order: message.Time.Unix(), Slot: row.Get("id").Number}
	if metadata := row.Field("metadata_json"); metadata != nil && metadata.Text != "" {
		plain := *message
		var err error
		if metadata.IsJSON, err = scan(metadata.Text, func(s *scanner) { s.metadata(message) }); err != nil {
			*message = plain // Goose too takes unreadable metadata as visible to all
		}
	}
	content := cmp.Or(row.Field("content_json"), &raw.Value{})
	var err error
	content.IsJSON, err = scan(content.Text, func(s *scanner) {
		if s.json.Next() != jx.Array {
			s.err = errBrokenJSON
		}
		message.Blocks = s.blocks()
	})
	if err != nil {
		part.Damage = fmt.Sprintf("row %d: %v", part.Slot, err)
		message.Blocks = []conversation.Block{{Kind: conversation.BlockUnreadable, Text: part.Damage}}
	}
	markInjected(message)
	return part
}

func (s *scanner) metadata(message *conversation.Message) {
	s.object(func(key string) {
		switch key {
		case "userVisible":
			message.Hidden = !s.flag(true)
		case "agentVisible":
			message.OutOfContext = !s.flag(true)
		case "turnContext":
			message.Injected = s.flag(false)
		case "outputTokenLimitReached":
			message.CutShort = s.flag(false)
		case "inference":
			s.inference(message)
		default:
			s.skip()
		}
	})
}

func (s *scanner) inference(message *conversation.Message) {
	s.object(func(key string) {
		switch key {
		case "provider":
			message.Provider = s.text()
		case "requestedModel":
			message.RequestedModel = s.text()
		case "resolvedModel":
			message.ResolvedModel = s.text()
		default:
			s.skip()
		}
	})
}

// markInjected knows context by its tag too, since an export and import can drop the flag.
func markInjected(message *conversation.Message) {
	if message.Hidden && len(message.Blocks) == 1 {
		text := message.Blocks[0].Text
		message.Injected = message.Injected || strings.HasPrefix(text, "<turn-context>") || strings.HasPrefix(text, "<info-msg>")
	}
}

func decodeSpend(row raw.Row) *conversation.Spend {
	at := max(0, timeOf(row.Get("created_timestamp")).Unix())
	return &conversation.Spend{
		Usage: decodeUsage(row.Get, ledgerColumns), Row: row.Get("id").Number, At: at, Until: at,
		Model:      cmp.Or(text(row.Get("model")), conversation.UnknownModel),
		Source:     conversation.CostSource(text(row.Get("cost_source"))),
		Compaction: row.Get("is_compaction").Number != 0,
	}
}

var (
	ledgerColumns  = [5]string{"input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "cost"}
	counterColumns = [5]string{
		"accumulated_input_tokens", "accumulated_output_tokens",
		"accumulated_cache_read_tokens", "accumulated_cache_write_tokens", "accumulated_cost",
	}
)

// maxFigure keeps sums of figures far from overflow. Nothing real comes near it.
const maxFigure = 1e15

func decodeUsage(get func(string) raw.Value, columns [5]string) (usage conversation.Usage) {
	for i, field := range usage.Fields() {
		number, known := get(columns[i]).Float()
		if field == (*conversation.Count)(&usage.Cost) {
			number *= 1e6
		}
		if known && math.Abs(number) < maxFigure {
			*field = conversation.Known(int64(math.Round(number)))
		}
	}
	return usage
}

func decodeLine(line string) conversation.Part {
	part, _ := scanLine(line)
	return part
}

// scanLine reads a line of a legacy file: a message if it has a role, else a header.
func scanLine(line string) (part conversation.Part, isJSON bool) {
	if strings.TrimSpace(line) == "" {
		return part, false
	}
	message, others := &conversation.Message{}, map[string]raw.Value{}
	isJSON, err := scan(line, func(s *scanner) {
		s.object(func(key string) {
			switch key {
			case "role":
				message.Role = strings.ToLower(s.text())
			case "content":
				message.Blocks = s.blocks()
			case "metadata":
				s.metadata(message)
			default:
				others[strings.Clone(key)] = s.value()
			}
		})
	})
	_, hasCount := others["message_count"]
	_, hasFolder := others["working_dir"]
	switch {
	case err != nil:
		part.Damage = err.Error()
	case message.Role != "":
		message.ID, message.Time = text(others["id"]), timeOf(others["created"])
		markInjected(message)
		part.Message = message
	case hasCount || hasFolder:
		others["recipe_json"], others["user_recipe_values_json"] = others["recipe"], others["user_recipe_values"]
		part.Header = decodeHeader(func(name string) raw.Value { return others[name] })
	default:
		part.Damage = "a line that is neither a header nor a message"
	}
	return part, isJSON
}

// value reads the next value as a database would hold it.
func (s *scanner) value() raw.Value {
	if s.json.Next() == jx.String {
		return raw.TextValue(s.text())
	}
	source := s.source()
	if number, err := strconv.ParseFloat(source, 64); err == nil {
		return raw.RealValue(number)
	} else if source == "null" {
		return raw.Value{}
	}
	return raw.TextValue(source)
}

// text copies, so that keeping a decoded value does not keep a whole frame of its log.
func text(value raw.Value) string { return strings.Clone(strings.ToValidUTF8(value.Text, "\uFFFD")) }

const (
	// Goose stores seconds, but `goose term log` stores milliseconds.
	firstMillisecondStamp = 10_000_000_000
	lastSecondOfYear9999  = 253402300799
)

// timeOf reads any of Goose's spellings of a time, to the second. The zero time is unknown.
func timeOf(value raw.Value) time.Time {
	seconds, isNumber := value.Float()
	if !isNumber {
		for _, layout := range []string{time.DateTime, time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05"} {
			if parsed, err := time.Parse(layout, value.Text); err == nil {
				seconds = float64(parsed.Unix())
				break
			}
		}
	} else if seconds > firstMillisecondStamp {
		seconds /= 1000
	}
	if !(seconds >= 1 && seconds <= lastSecondOfYear9999) {
		return time.Time{}
	}
	return time.Unix(int64(seconds), 0).UTC()
}
