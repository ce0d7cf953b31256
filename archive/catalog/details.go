package catalog

import (
	"encoding/json"
	"fmt"

	"hansard/internal/conversation"
)

func (v *View) detail(column string, row int64) ([]byte, error) {
	found, err := collect(v, itself[[]byte], "SELECT "+column+" FROM details WHERE log = ?", row)
	if len(found) == 0 {
		return nil, err
	}
	return unsqueeze(found[0])
}

// Outline returns where a log's messages are.
func (v *View) Outline(row int64) (conversation.Outline, error) {
	packed, err := v.detail("outline", row)
	if err != nil {
		return conversation.Outline{}, err
	}
	return unpackOutline(packed)
}

// Account returns a log's usage, request by request.
func (v *View) Account(row int64) (conversation.Account, error) {
	packed, err := v.detail("account", row)
	if err != nil {
		return conversation.Account{}, err
	}
	return unpackAccount(packed)
}

// Activity returns a log's models, tools, files and commits.
func (v *View) Activity(row int64) (activity conversation.Activity, err error) {
	found, err := collect(v, func(row *[2]string) []any { return []any{&row[0], &row[1]} },
		`SELECT '{"models":' || models || ',"tools":' || tools || ',"commits":' || commits || '}', files FROM activity WHERE log = ?`, row)
	if err != nil {
		return activity, err
	} else if len(found) == 0 || json.Unmarshal([]byte(found[0][0]), &activity) != nil {
		return activity, fmt.Errorf("%w: log %d has no readable activity", ErrUnusable, row)
	}
	activity.Files = unpackFiles(found[0][1])
	return activity, nil
}
