package catalog

// Shard is one sealed part of the index. The catalog lists them, so that both change in one commit.
type Shard struct {
	Name string
	// Text is the bytes indexed. Size and Checksum are those of its files.
	Text, Size int64
	Checksum   uint32
}

func (v *View) Shards() ([]Shard, error) {
	return collect(v, func(s *Shard) []any { return []any{&s.Name, &s.Text, &s.Size, &s.Checksum} }, "SELECT name, text, size, checksum FROM shards")
}

func (u *Update) AddShard(shard Shard) {
	u.exec("INSERT INTO shards VALUES (?,?,?,?)", shard.Name, shard.Text, shard.Size, shard.Checksum)
}

func (u *Update) RemoveShard(name string) { u.exec("DELETE FROM shards WHERE name = ?", name) }
