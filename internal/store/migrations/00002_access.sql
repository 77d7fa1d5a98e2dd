-- +goose Up
-- A digest is the SHA-256 of a random secret, which is itself kept nowhere.
CREATE TABLE tokens (
    name    TEXT PRIMARY KEY,
    role    TEXT NOT NULL,
    digest  TEXT NOT NULL UNIQUE,
    created INTEGER NOT NULL
);

-- Browsers' sessions, and links that work once.
CREATE TABLE tickets (
    digest  TEXT PRIMARY KEY,
    kind    TEXT NOT NULL,
    expires INTEGER NOT NULL,
    sealed  BLOB NOT NULL
);

-- What was done besides the runs. A deployment is given by name, since its deeds outlast it.
CREATE TABLE deeds (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    happened   INTEGER NOT NULL,
    actor      TEXT NOT NULL,
    kind       TEXT NOT NULL,
    deployment TEXT NOT NULL,
    subject    TEXT NOT NULL,
    -- How a run ended, if this is all that is left of one.
    state      TEXT NOT NULL DEFAULT ''
);
CREATE INDEX deeds_by_deployment ON deeds (deployment, happened);
