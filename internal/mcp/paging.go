package mcp

const pageSize = 8

type paging struct {
	Page uint16 `json:"page,omitempty" jsonschema:"which page of results, from 1"`
}

func (p paging) number() int { return max(1, int(p.Page)) }

// page writes one page of items, and whether more follow.
func page[T any](items []T, p paging, out *answer, write func(T) error) error {
	first := min((p.number()-1)*pageSize, len(items))
	end := min(first+pageSize, len(items))
	for _, item := range items[first:end] {
		if err := write(item); err != nil {
			return err
		}
	}
	if end < len(items) {
		out.linef("\nThere are more: call again with page %d.", p.number()+1)
	} else if first == end && first > 0 {
		out.linef("There are no more.")
	}
	return nil
}
