package remote

import (
	"errors"
	"slices"
)

// Traffic is what a sync moved one way, or in a dry run would.
type Traffic struct {
	Logs    int `json:"logs"`
	Objects int `json:"objects"`
	// Bytes are those of the logs.
	Bytes      int64 `json:"bytes"`
	Tombstones int   `json:"tombstones"`
}

// Problem is damage that a sync met and went past.
type Problem struct {
	// Name is that of an object, or the path of a log.
	Name     string `json:"name"`
	Fault    string `json:"fault"`
	Repaired bool   `json:"repaired,omitempty"`
}

func (p Problem) String() string { return p.Name + " " + p.Fault }

// Report is the outcome of a sync.
type Report struct {
	Remote  string  `json:"remote"`
	Pushed  Traffic `json:"pushed"`
	Pulled  Traffic `json:"pulled"`
	Audited Traffic `json:"audited,omitzero"`
	// Unpushed counts the logs of which an audit found more here than on the remote.
	Unpushed int `json:"unpushed,omitempty"`
	// Replaced counts the objects that gave way to ones without forgotten bytes.
	Replaced int `json:"replaced"`
	// Seceded is set if a copy of this home was found to write under its id, so that this one took another.
	Seceded  bool      `json:"seceded,omitempty"`
	Problems []Problem `json:"problems"`
	Requests int64     `json:"requests"`
	// Sent and Received are the bytes of objects.
	Sent     int64 `json:"bytes_sent"`
	Received int64 `json:"bytes_received"`
}

// Damage returns the first problem that stands, as an error.
func (r *Report) Damage() error {
	if i := slices.IndexFunc(r.Problems, func(p Problem) bool { return !p.Repaired }); i >= 0 {
		return errors.New(r.Problems[i].String())
	}
	return nil
}

func (t *Traffic) count(pieces []piece) {
	t.Objects++
	for _, p := range pieces {
		if t.Bytes += p.size(); !p.More {
			t.Logs++
		}
	}
}
