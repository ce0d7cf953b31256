-- One row for each log. The columns from title on are empty for a store's log.
CREATE TABLE logs (
  id INTEGER PRIMARY KEY AUTOINCREMENT, -- what the index calls the log
  writer TEXT NOT NULL, name TEXT NOT NULL, log_kind TEXT NOT NULL,
  source TEXT, store TEXT, machine TEXT, form TEXT, source_id TEXT, key_created TEXT, owner INTEGER, generation INTEGER, edition TEXT,
  size INTEGER, length INTEGER, revision INTEGER, fingerprint TEXT, seen TEXT, probe TEXT,
  passages INTEGER, passage_sum INTEGER, damage TEXT, log_damaged INTEGER,
  title TEXT, folder TEXT, kind TEXT, class TEXT, created_at INTEGER, started_at INTEGER, last_active_at INTEGER,
  entries INTEGER, messages INTEGER, visible INTEGER, prompts INTEGER, tool_calls INTEGER, failed_calls INTEGER, unknown_blocks INTEGER,
  input INTEGER, output INTEGER, cache_read INTEGER, cache_write INTEGER, cost INTEGER,
  declared_parent TEXT, has_opening INTEGER, warnings TEXT,
  -- Set by linking: the log that stands for all copies, the id that they are listed under, and the parent's log.
  linked INTEGER NOT NULL DEFAULT 0, conversation INTEGER, public TEXT, parent INTEGER, inherited INTEGER NOT NULL DEFAULT 0,
  UNIQUE (name, writer)
);
CREATE INDEX logs_by_source_id ON logs (source_id);
CREATE INDEX logs_by_activity ON logs (last_active_at, name) WHERE conversation = id;
CREATE INDEX logs_unlinked ON logs (source_id) WHERE linked = 0;
CREATE INDEX logs_folded ON logs (conversation) WHERE conversation != id;
CREATE INDEX logs_children ON logs (parent) WHERE declared_parent != '' OR kind = 'sub_agent';

-- All that usage needs of a conversation, since it reads every one.
CREATE TABLE spends (log INTEGER PRIMARY KEY, spender BLOB, merged BLOB);
CREATE TABLE activity (log INTEGER PRIMARY KEY, models TEXT, tools TEXT, files TEXT, commits TEXT, visited BLOB);
CREATE TABLE details (log INTEGER PRIMARY KEY, outline BLOB, account BLOB);
CREATE TABLE claims (log INTEGER, child TEXT, at INTEGER, PRIMARY KEY (log, child, at)) WITHOUT ROWID;
CREATE INDEX claims_by_child ON claims (child);
CREATE TABLE origins (log INTEGER, mark INTEGER, PRIMARY KEY (log, mark)) WITHOUT ROWID;
CREATE INDEX origins_by_mark ON origins (mark);

-- What the stores' logs last said of each session.
CREATE TABLE recorded (
  name TEXT, writer TEXT, store_log TEXT, form TEXT, source_id TEXT, key_created TEXT, owner INTEGER,
  generation INTEGER, revision INTEGER, length INTEGER, fingerprint TEXT, removed_at INTEGER,
  PRIMARY KEY (name, writer)
) WITHOUT ROWID;

CREATE TABLE stores (name TEXT, writer TEXT, state TEXT, PRIMARY KEY (name, writer)) WITHOUT ROWID;
CREATE TABLE shards (name TEXT PRIMARY KEY, text INTEGER, size INTEGER, checksum INTEGER) WITHOUT ROWID;
