-- Format 1 of a run. docs/run-format.md says what each column means.
CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT);

CREATE TABLE episodes (
    key INTEGER PRIMARY KEY, stream INTEGER DEFAULT 0, id TEXT UNIQUE,
    agent TEXT, suite TEXT, template TEXT, task TEXT, seed INTEGER, goal TEXT,
    success BOOLEAN, status TEXT, steps INTEGER, judged BOOLEAN, answer TEXT, error TEXT,
    position INTEGER, attempt INTEGER, split TEXT, demos INTEGER DEFAULT 0, attempts INTEGER DEFAULT 1,
    model TEXT, verdict_by TEXT DEFAULT '', max_steps INTEGER, max_tokens INTEGER,
    actions INTEGER, extra_actions INTEGER, tokens INTEGER, seconds REAL,
    offered INTEGER, used INTEGER, drifted BOOLEAN, interrupted BOOLEAN
);
CREATE TABLE steps (
    key INTEGER, step INTEGER, url TEXT, kind TEXT, action TEXT, actions INTEGER, failed BOOLEAN, error TEXT,
    signals TEXT, offered INTEGER, used INTEGER, routine_end TEXT,
    decided BOOLEAN, page_reads INTEGER, shown_tokens INTEGER, page_chars INTEGER
);
CREATE TABLE usage (
    key INTEGER, role TEXT, "by" TEXT, calls INTEGER, input_tokens INTEGER, output_tokens INTEGER,
    image_tokens INTEGER, cached_calls INTEGER, actions INTEGER
);
CREATE TABLE recalls (key INTEGER, step INTEGER, item_key INTEGER, score REAL, used BOOLEAN);
CREATE TABLE items (item_key INTEGER PRIMARY KEY, memory TEXT, item TEXT, kind TEXT, source TEXT, text TEXT);

CREATE TABLE bodies (key INTEGER PRIMARY KEY, addresses TEXT, body BLOB);
CREATE TABLE blobs (address TEXT PRIMARY KEY, data BLOB);

-- Only a stream's latest memory is kept. Its blobs are apart, so that those it drops can go.
CREATE TABLE memories (stream INTEGER PRIMARY KEY, body BLOB);
CREATE TABLE memory_blobs (stream INTEGER, address TEXT, data BLOB, PRIMARY KEY (stream, address));
