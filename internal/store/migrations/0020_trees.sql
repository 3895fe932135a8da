-- +goose Up

-- On another host: what its agents want of relatives that are elsewhere, until the user's daemon has answered.
CREATE TABLE tree_requests (
    position INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    doc      TEXT NOT NULL
);

-- On the user's machine: the requests that were carried out, until their hosts know that.
CREATE TABLE tree_requests_done (
    site TEXT NOT NULL,
    id   TEXT NOT NULL,
    PRIMARY KEY (site, id)
);
