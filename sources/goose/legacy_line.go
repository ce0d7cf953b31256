package goose

import (
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"hansard/internal/conversation"
	"hansard/internal/raw"
)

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
