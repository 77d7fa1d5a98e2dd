-- These statements run on SQLite and, with the types that server.go substitutes, on PostgreSQL.
-- +goose Up
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- A removed deployment keeps its runs and events, and nothing else.
CREATE TABLE deployments (
    id      TEXT PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE,
    removed BOOLEAN NOT NULL DEFAULT FALSE,
    sealed  BLOB
);

CREATE TABLE revisions (
    deployment TEXT NOT NULL REFERENCES deployments ON DELETE CASCADE,
    number     INTEGER NOT NULL,
    sealed     BLOB NOT NULL,
    PRIMARY KEY (deployment, number)
);

-- The files of the components that a deployment's revisions use, by SHA-256.
CREATE TABLE blobs (
    deployment TEXT NOT NULL REFERENCES deployments ON DELETE CASCADE,
    hash       TEXT NOT NULL,
    sealed     BLOB NOT NULL,
    PRIMARY KEY (deployment, hash)
);

CREATE TABLE records (
    deployment TEXT NOT NULL REFERENCES deployments ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    sealed     BLOB NOT NULL,
    PRIMARY KEY (deployment, kind, name)
);

-- Times are milliseconds since 1970.
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    deployment TEXT NOT NULL REFERENCES deployments ON DELETE CASCADE,
    revision   INTEGER NOT NULL,
    removal    BOOLEAN NOT NULL,
    errand     TEXT NOT NULL DEFAULT '',
    state      TEXT NOT NULL,
    actor      TEXT NOT NULL,
    started    INTEGER NOT NULL,
    ended      INTEGER NOT NULL DEFAULT 0,
    -- Set by any process, and obeyed by the one that has the run.
    stop       BOOLEAN NOT NULL DEFAULT FALSE,
    -- In a team: what its workflow calls it, how many times a controller has taken it up, and
    -- until it ends, what that takes.
    ticket     TEXT NOT NULL DEFAULT '',
    turn       INTEGER NOT NULL DEFAULT 0,
    sealed     BLOB
);
CREATE INDEX runs_by_ticket ON runs (ticket);
CREATE INDEX runs_by_deployment ON runs (deployment, id);

CREATE TABLE events (
    seq  INTEGER PRIMARY KEY AUTOINCREMENT,
    run  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    body TEXT NOT NULL
);
CREATE INDEX events_by_run ON events (run, seq);

CREATE TABLE drafts (
    id      TEXT PRIMARY KEY,
    updated INTEGER NOT NULL,
    sealed  BLOB NOT NULL
);

-- Small documents that belong to no revision, such as the log of alerts.
CREATE TABLE notes (
    name   TEXT PRIMARY KEY,
    sealed BLOB NOT NULL
);

-- Recent transactions on a server, so that one whose answer was lost is not made again.
CREATE TABLE receipts (
    id   TEXT PRIMARY KEY,
    made INTEGER NOT NULL
);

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
