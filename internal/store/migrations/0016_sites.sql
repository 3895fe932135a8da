-- +goose Up

-- One row, which tells this database from any other. A cursor means something only beside it.
CREATE TABLE database_identity (
    id TEXT PRIMARY KEY
);
INSERT INTO database_identity (id) VALUES (lower(hex(randomblob(12))));

-- The other daemons that this one has set out to reach: an SSH host, or one pod of a cluster.
CREATE TABLE sites (
    host     TEXT    NOT NULL,
    pod      TEXT    NOT NULL,
    asleep   BOOLEAN NOT NULL,
    platform TEXT    NOT NULL,
    version  TEXT    NOT NULL,
    PRIMARY KEY (host, pod)
);
