package store

import "github.com/spinney-app/spinney/internal/store/db"

// These two statements are written by hand, since sqlc knows neither an FTS5 table's rowid nor its MATCH.
const (
	putTokens = `INSERT OR REPLACE INTO search_index (rowid, tokens) VALUES (?, ?)`

	searchCandidates = `
SELECT * FROM (
    SELECT e.id, e.agent_id, e.number FROM search_index CROSS JOIN search_entries e ON e.id = search_index.rowid
    WHERE search_index MATCH ?1 AND search_index.rowid < ?2 AND ?3 IN ('', e.agent_id)
    ORDER BY search_index.rowid DESC LIMIT ?4
) UNION SELECT * FROM (
    SELECT id, agent_id, number FROM search_entries
    WHERE unindexed > 0 AND id < ?2 AND ?3 IN ('', agent_id)
    ORDER BY id DESC LIMIT ?4
) ORDER BY 1 DESC LIMIT ?4`
)

// PutTokens indexes an item as it was when its entry was read. One that has changed since stays unindexed.
func (tx *Tx) PutTokens(entry db.SearchEntry, tokens string) error {
	if _, err := tx.raw.ExecContext(tx.ctx, putTokens, entry.ID, tokens); err != nil {
		return err
	}
	return tx.MarkIndexed(tx.ctx, db.MarkIndexedParams{ID: entry.ID, Unindexed: entry.Unindexed})
}

// SearchCandidates returns the entries before an ID that match an FTS5 query or are unindexed, newest first.
// With agentID empty, it takes every agent's.
func (tx *Tx) SearchCandidates(match string, before int64, agentID string, limit int) (entries []db.SearchEntry, err error) {
	rows, err := tx.raw.QueryContext(tx.ctx, searchCandidates, match, before, agentID, limit)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var entry db.SearchEntry
		if err := rows.Scan(&entry.ID, &entry.AgentID, &entry.Number); err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, rows.Err()
}
