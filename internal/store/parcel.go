package store

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Row is an agent's row in any table, by column, less the agent's ID and any number that the table gives it.
// Every value is text, which SQLite turns back into a number where the column is one.
type Row map[string]string

// Tables names every table.
func (tx *Tx) Tables() ([]string, error) {
	return tx.texts("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type != 'shadow' AND name NOT LIKE 'sqlite_%' ORDER BY name")
}

func (tx *Tx) columnsOf(table string) ([]string, error) {
	return tx.texts("SELECT name FROM pragma_table_info(?) WHERE name != 'agent_id' AND NOT (pk = 1 AND type = 'INTEGER')", table)
}

func (tx *Tx) texts(query string, args ...any) (all []string, err error) {
	rows, err := tx.raw.QueryContext(tx.ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		all = append(all, text)
	}
	return all, rows.Err()
}

// RowsOf returns an agent's rows in a table, oldest first. The table's name must be the caller's own constant.
func (tx *Tx) RowsOf(table, agentID string) ([]Row, error) {
	columns, err := tx.columnsOf(table)
	if err != nil {
		return nil, err
	}
	for i, column := range columns {
		columns[i] = fmt.Sprintf("'%s', CAST(%[1]s AS TEXT)", column)
	}
	return decodeAll[Row](tx.texts(fmt.Sprintf("SELECT json_object(%s) FROM %s WHERE agent_id = ? ORDER BY rowid", strings.Join(columns, ", "), table), agentID))
}

// ReplaceRows makes these an agent's only rows in a table. It passes over columns that the table lacks, and never takes another agent's row.
func (tx *Tx) ReplaceRows(table, agentID string, rows []Row) error {
	if _, err := tx.raw.ExecContext(tx.ctx, "DELETE FROM "+table+" WHERE agent_id = ?", agentID); err != nil || len(rows) == 0 {
		return err
	}
	columns, err := tx.columnsOf(table)
	if err != nil {
		return err
	}
	for _, row := range rows {
		names, values := []string{"agent_id"}, []any{agentID}
		for _, column := range columns {
			if value, given := row[column]; given {
				names, values = append(names, column), append(values, value)
			}
		}
		insert := fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", table, strings.Join(names, ", "), strings.Repeat(", ?", len(names)-1))
		if _, err := tx.raw.ExecContext(tx.ctx, insert, values...); err != nil {
			return err
		}
	}
	return nil
}

// ForgetConversation deletes an agent's turns and items, and what a search would find of them.
func (tx *Tx) ForgetConversation(agentID string) error {
	_, err := tx.raw.ExecContext(tx.ctx, "DELETE FROM search_index WHERE rowid IN (SELECT id FROM search_entries WHERE agent_id = ?)", agentID)
	for _, table := range []string{"search_entries", "items", "turns"} {
		err = errors.Join(err, tx.ReplaceRows(table, agentID, nil))
	}
	return err
}

// PutPast saves turns and items that have happened elsewhere. It emits nothing, so nobody takes them for news.
func (tx *Tx) PutPast(agentID string, turns []api.Turn, items []api.Item) error {
	for _, turn := range turns {
		doc, err := encode(turn)
		if err == nil {
			err = tx.UpsertTurn(tx.ctx, db.UpsertTurnParams{AgentID: agentID, Number: int64(turn.Number), Doc: doc})
		}
		if err != nil {
			return err
		}
	}
	for _, item := range items {
		row := db.UpsertItemParams{AgentID: agentID, Number: int64(item.Number), Unsettled: item.Unsettled(), Text: item.Text}
		item.Text = ""
		doc, err := encode(item)
		if row.Doc = doc; err == nil {
			err = tx.UpsertItem(tx.ctx, row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eventSequenceResumed stands in for the events that an agent had on other hosts.
const eventSequenceResumed api.EventKind = "sequence.resumed"

// ResumeSequence has an agent's next event follow the one with this number.
func (tx *Tx) ResumeSequence(agentID string, seq int64) error {
	last, err := tx.Seq(agentID)
	if err != nil || last >= seq {
		return err
	}
	cursor, err := tx.Cursor()
	if err != nil {
		return err
	}
	doc, err := encode(api.Event{Cursor: cursor + 1, Kind: eventSequenceResumed, Time: time.Now().UTC(), AgentID: agentID, Seq: seq})
	if err != nil {
		return err
	}
	return tx.InsertEvent(tx.ctx, db.InsertEventParams{Cursor: cursor + 1, AgentID: nullable(agentID), Seq: sql.NullInt64{Int64: seq, Valid: true}, Doc: doc})
}
