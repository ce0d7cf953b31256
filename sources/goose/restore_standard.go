package goose

import "hansard/internal/raw"

// standardSchema stands in for a schema that the archive lacks: one that was unreadable at every
// import, or is lost to damage. It is what Goose needs of version 16 to list and resume sessions.
type standardSchema struct{}

const standardVersion = 16

var standardTables = [][2]string{
	{"schema_version", `version INTEGER PRIMARY KEY, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP`},
	{sessionsTable, `id TEXT PRIMARY KEY, name TEXT NOT NULL DEFAULT '', description TEXT NOT NULL DEFAULT '',
		user_set_name BOOLEAN DEFAULT FALSE, session_type TEXT NOT NULL DEFAULT 'user', working_dir TEXT NOT NULL,
		created_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, updated_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, extension_data TEXT DEFAULT '{}',
		total_tokens INTEGER, input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER, cache_write_tokens INTEGER,
		accumulated_total_tokens INTEGER, accumulated_input_tokens INTEGER, accumulated_output_tokens INTEGER,
		accumulated_cache_read_tokens INTEGER, accumulated_cache_write_tokens INTEGER, accumulated_cost REAL,
		schedule_id TEXT, recipe_json TEXT, user_recipe_values_json TEXT, provider_name TEXT, model_config_json TEXT,
		goose_mode TEXT NOT NULL DEFAULT 'auto', archived_at TIMESTAMP, project_id TEXT, parent_session_id TEXT`},
	{messagesTable, `id INTEGER PRIMARY KEY AUTOINCREMENT, message_id TEXT, session_id TEXT NOT NULL REFERENCES sessions(id),
		role TEXT NOT NULL, content_json TEXT NOT NULL, created_timestamp INTEGER NOT NULL,
		timestamp TIMESTAMP DEFAULT CURRENT_TIMESTAMP, tokens INTEGER, metadata_json TEXT`},
	{ledgerTable, `id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL REFERENCES sessions(id) ON DELETE CASCADE,
		created_timestamp INTEGER NOT NULL, model TEXT, input_tokens INTEGER, output_tokens INTEGER, total_tokens INTEGER,
		cache_read_tokens INTEGER, cache_write_tokens INTEGER, cost REAL, cost_source TEXT, is_compaction INTEGER DEFAULT 0`},
	{"provider_inventory_entries", `inventory_key TEXT PRIMARY KEY, provider_id TEXT NOT NULL, provider_family TEXT NOT NULL,
		last_updated_at TEXT, last_refresh_attempt_at TEXT, last_refresh_error TEXT,
		created_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, updated_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP`},
	{"provider_inventory_models", `inventory_key TEXT NOT NULL, ordinal INTEGER NOT NULL, model_id TEXT NOT NULL, name TEXT NOT NULL,
		family TEXT, context_limit INTEGER, reasoning BOOLEAN, recommended BOOLEAN, PRIMARY KEY (inventory_key, ordinal)`},
}

func (standardSchema) Tables() []string { return []string{"schema_version"} }

func (standardSchema) Each(table string, visit func(raw.Row) error) error {
	if table != schemaLayout.Table {
		return visit(raw.Row{Layout: raw.NewLayout(table, "version"), Values: []raw.Value{raw.IntegerValue(standardVersion)}})
	}
	define := func(kind, name, statement string) error {
		return visit(raw.Row{Layout: schemaLayout, Values: []raw.Value{raw.TextValue(kind), raw.TextValue(name), {}, raw.TextValue(statement)}})
	}
	for _, table := range standardTables {
		if err := define("table", table[0], "CREATE TABLE "+table[0]+" ("+table[1]+")"); err != nil {
			return err
		}
	}
	return define("index", "idx_messages_session", "CREATE INDEX idx_messages_session ON messages(session_id)")
}
