package catalog

import (
	"encoding/json"
	"slices"
	"time"
)

// Facets are the values that a Filter can take in this archive, each list in order.
type Facets struct {
	Sources, Machines, Kinds, Folders, Models []string
	// Tools are those of the latest conversations only.
	Tools []string
}

const conversationsForTools = 500

func (v *View) Facets() (Facets, error) {
	found, err := collect(v, func(f *Facets) []any {
		return []any{(*choices)(&f.Sources), (*choices)(&f.Machines), (*choices)(&f.Kinds), (*choices)(&f.Folders), (*choices)(&f.Models), (*choices)(&f.Tools)}
	}, `SELECT json_group_array(DISTINCT l.source), json_group_array(DISTINCT l.machine), json_group_array(DISTINCT l.kind), json_group_array(DISTINCT l.folder),
		(SELECT json_group_array(DISTINCT j.value) FROM (SELECT DISTINCT models FROM activity) a, json_each(a.models) j),
		(SELECT json_group_array(DISTINCT j.value ->> 'name') FROM activity a, json_each(a.tools) j
			WHERE a.log IN (SELECT id FROM logs WHERE conversation = id ORDER BY last_active_at DESC LIMIT ?))
		FROM logs l NOT INDEXED WHERE l.log_kind = 'conversation'`, conversationsForTools)
	if err != nil {
		return Facets{}, err
	}
	return found[0], nil
}

type choices []string

func (c *choices) Scan(value any) error {
	list, _ := value.(string)
	err := json.Unmarshal([]byte(list), c)
	*c = slices.DeleteFunc(*c, func(choice string) bool { return choice == "" })
	slices.Sort(*c)
	return err
}

// Earliest is the earliest of the conversations' latest activity, or zero if there are none.
func (v *View) Earliest() (time.Time, error) {
	where := Filter{}.conversations()
	found, err := collect(v, itself[unixTime], "SELECT l.last_active_at FROM logs l"+where.String()+" AND l.last_active_at > 0 ORDER BY 1 LIMIT 1", where.args...)
	if len(found) == 0 {
		return time.Time{}, err
	}
	return time.Time(found[0]), err
}
