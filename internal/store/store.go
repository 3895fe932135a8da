// Package store owns the SQLite database and the event log in it.
//
// A write is durable when Write returns, and its events are in the same transaction. A read
// sees one point in time, so the state it reads and Tx.Cursor always agree.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	_ "github.com/mattn/go-sqlite3" // the driver
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

const maxReaders = 4

// Store is an open database.
type Store struct {
	writer, readers *sql.DB

	writes  chan *write
	closing chan struct{}
	closed  chan struct{}
	once    sync.Once

	mu      sync.Mutex
	changed chan struct{}
}

// Open opens the database at path, creating and migrating it as needed.
func Open(ctx context.Context, path string) (*Store, error) {
	writer, err := sql.Open("sqlite3", dsn(path, "_journal_mode=WAL&_synchronous=FULL&_foreign_keys=on&_txlock=immediate"))
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	if err := migrate(ctx, writer); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database %s: %w", path, err), writer.Close())
	}
	readers, err := sql.Open("sqlite3", dsn(path, "_query_only=on"))
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	readers.SetMaxOpenConns(maxReaders)
	readers.SetMaxIdleConns(maxReaders)

	s := &Store{
		writer: writer, readers: readers,
		writes: make(chan *write), closing: make(chan struct{}), closed: make(chan struct{}),
		changed: make(chan struct{}),
	}
	go s.writeBatches()
	return s, nil
}

// dsn escapes the path, in which SQLite would read "?", "#" and "%" as syntax.
func dsn(path, options string) string {
	slashed := filepath.ToSlash(path)
	if filepath.IsAbs(path) && !strings.HasPrefix(slashed, "/") {
		slashed = "/" + slashed // a Windows drive letter
	}
	return "file:" + (&url.URL{Path: slashed}).EscapedPath() + "?_busy_timeout=10000&" + options
}

func migrate(ctx context.Context, conn *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, conn, files)
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("a newer Spinney wrote it (format %d; this one reads up to %d), so install that one", current, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close finishes the writes under way and closes the database.
func (s *Store) Close() error {
	s.once.Do(func() { close(s.closing) })
	<-s.closed
	return errors.Join(s.readers.Close(), s.writer.Close())
}

// Read runs fn on one consistent view of the database.
func (s *Store) Read(ctx context.Context, fn func(*Tx) error) error {
	tx, err := s.readers.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return fn(newTx(ctx, tx))
}

// Get is Read for a function that returns a value.
func Get[T any](ctx context.Context, s *Store, fn func(*Tx) (T, error)) (value T, err error) {
	err = s.Read(ctx, func(tx *Tx) error {
		value, err = fn(tx)
		return err
	})
	return value, err
}
