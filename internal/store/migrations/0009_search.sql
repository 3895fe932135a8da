-- +goose Up

-- One row for each item, in the order in which they were made.
CREATE TABLE search_entries (
    id        INTEGER PRIMARY KEY,
    agent_id  TEXT NOT NULL,
    number    INTEGER NOT NULL,
    -- The writes to the item that search_index has not seen. While there are any, a search reads the item itself.
    unindexed INTEGER NOT NULL DEFAULT 1,
    UNIQUE (agent_id, number)
);
CREATE INDEX search_entries_unindexed ON search_entries (id) WHERE unindexed > 0;

-- Its rowid is an entry's id. It holds the tokens that package history makes, and no copy of the text.
CREATE VIRTUAL TABLE search_index USING fts5(
    tokens, content='', contentless_delete=1, detail='none', tokenize='ascii', prefix='1 2'
);

INSERT INTO search_entries (agent_id, number) SELECT agent_id, number FROM items ORDER BY rowid;

-- +goose StatementBegin
CREATE TRIGGER items_inserted AFTER INSERT ON items BEGIN
    INSERT INTO search_entries (agent_id, number) VALUES (new.agent_id, new.number);
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER items_updated AFTER UPDATE ON items BEGIN
    UPDATE search_entries SET unindexed = unindexed + 1 WHERE agent_id = new.agent_id AND number = new.number;
END;
-- +goose StatementEnd
