package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-faster/jx"

	"hansard/internal/conversation"
)

// Tools adds up the tool calls of the conversations that pass the filter, most used first.
func (v *View) Tools(filter Filter) ([]conversation.ToolUse, error) {
	where, sums := filter.conversations(), toolSums{}
	_, err := collect(v, func(*struct{}) []any { return []any{sums} },
		"SELECT u.tools FROM logs l NOT INDEXED CROSS JOIN activity u ON u.log = l.id"+where.String(), where.args...)
	tools := slices.AppendSeq([]conversation.ToolUse{}, maps.Values(sums))
	slices.SortFunc(tools, func(a, b conversation.ToolUse) int { return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Name, b.Name)) })
	return tools, err
}

// toolSums adds each list that is scanned into it, several times as fast as SQLite's json_each does.
type toolSums map[string]conversation.ToolUse

func (s toolSums) Scan(value any) error {
	list, _ := value.(string)
	decoder := jx.DecodeStr(list)
	if decoder.Next() == jx.Null {
		return nil
	}
	return decoder.Arr(func(d *jx.Decoder) error {
		use, err := decodeToolUse(d)
		sum := s[use.Name]
		s[use.Name] = conversation.ToolUse{Name: use.Name, Extension: max(sum.Extension, use.Extension), Calls: sum.Calls + use.Calls, Failures: sum.Failures + use.Failures}
		return err
	})
}

func decodeToolUse(d *jx.Decoder) (use conversation.ToolUse, err error) {
	err = d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		switch string(key) {
		case "name":
			use.Name, err = d.Str()
		case "extension":
			use.Extension, err = d.Str()
		case "calls":
			use.Calls, err = d.Int()
		case "failures":
			use.Failures, err = d.Int()
		default:
			err = d.Skip()
		}
		return err
	})
	return use, err
}
