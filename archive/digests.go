package archive

import "hansard/internal/raw"

// Digests hashes the rows of a replay, so as to work out each revision's fingerprint. Its zero value is ready.
type Digests struct {
	hasher raw.Hasher
	rows   map[string]map[int32]raw.Digest
	// listed has the digests of the last revision, up to the first row that is lost.
	listed map[string][]raw.Digest
	// last has that revision's row numbers.
	last map[string][]int32
}

func (d *Digests) Add(row StoredRow) {
	if d.rows == nil {
		d.rows, d.listed, d.last = map[string]map[int32]raw.Digest{}, map[string][]raw.Digest{}, map[string][]int32{}
	}
	if d.rows[row.Table] == nil {
		d.rows[row.Table] = map[int32]raw.Digest{}
	}
	d.rows[row.Table][row.Number] = d.hasher.Digest(row.Row)
}

// Fingerprint returns that of a revision, or none and how many of its rows were never added.
func (d *Digests) Fingerprint(tables []TableRows) (fingerprint string, lost int) {
	all := make(map[string][]raw.Digest, len(tables))
	for _, table := range tables {
		rows, digests := d.rows[table.Table], d.listed[table.Table]
		if rows == nil {
			lost += len(table.Numbers)
			continue
		}
		digests = digests[:min(len(digests), commonPrefix(d.last[table.Table], table.Numbers))]
		for _, number := range table.Numbers[len(digests):] {
			if digest, found := rows[number]; !found {
				lost++
			} else if lost == 0 {
				digests = append(digests, digest)
			}
		}
		all[table.Table], d.listed[table.Table], d.last[table.Table] = digests, digests, table.Numbers
	}
	if lost > 0 {
		return "", lost
	}
	return raw.Fingerprint(all), 0
}
