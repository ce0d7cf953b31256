package catalog

import (
	"time"

	"hansard/internal/conversation"
)

// Spending is a conversation's own usage over time, with neighbouring requests merged.
type Spending struct {
	Row     int64
	Class   conversation.Class
	Folder  string
	Prompts int
	// HasTokens is false if no token count is on record.
	HasTokens, HasWarning bool
	// LastActive is in Unix seconds.
	LastActive int64
	Spends     []conversation.Spend
}

// packSpender packs all of a Spending but its spends, which linking may replace.
func packSpender(row int64, class conversation.Class, s *conversation.Summary) []byte {
	var p packer
	p.int(row)
	p.text(string(class))
	p.text(s.Folder)
	p.int(int64(s.Prompts))
	p.flags(s.Account.Totals.Tokens().Known, len(s.Account.Warnings) > 0)
	p.int(s.LastActive.Unix())
	return p
}

// EachSpending visits every conversation that passes the filter, times aside, and ever had a message or
// a request. The Spending is reused from call to call.
func (v *View) EachSpending(filter Filter, visit func(*Spending) error) error {
	where := &conditions{}
	where.require("log NOT IN (SELECT id FROM logs WHERE conversation != id)")
	if filter.Since, filter.Until = (time.Time{}), (time.Time{}); filter != (Filter{}) {
		passing := filter.conversations()
		where.require("log IN (SELECT l.id FROM logs l NOT INDEXED"+passing.String()+")", passing.args...)
	}
	// One value for all, because each row would cost more to fetch than to add up.
	packed, err := collect(v, itself[[]byte], "SELECT CAST(group_concat(spender || merged, '') AS BLOB) FROM spends"+where.String(), where.args...)
	if err != nil {
		return err
	}
	var s Spending
	u := &unpacker{data: packed[0]}
	for len(u.data) > 0 && !u.broken {
		s.Row, s.Class, s.Folder, s.Prompts = u.int(), conversation.Class(u.text()), u.text(), int(u.int())
		u.flags(&s.HasTokens, &s.HasWarning)
		s.LastActive = u.int()
		s.Spends = u.spends(s.Spends[:0])
		if err := visit(&s); err != nil {
			return err
		}
	}
	return u.err()
}
