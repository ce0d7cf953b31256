package catalog

import (
	"hansard/internal/conversation"
)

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

func (u *unpacker) usage(usage conversation.Usage) conversation.Usage {
	for _, field := range usage.Fields() {
		n := u.int() + orMinusOne(*field)
		*field = conversation.Count{N: max(0, n), Known: n >= 0}
	}
	return usage
}
