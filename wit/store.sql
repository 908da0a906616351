-- The layout of ledger.db, version 1. Both hosts create it from this file.
CREATE TABLE records (
    tbl TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (tbl, key)
) STRICT, WITHOUT ROWID;

-- "PRCT" in ASCII.
PRAGMA application_id = 1347568468;
PRAGMA user_version = 1;
