// Package history keeps the built-in harness's conversations, each in a private file that is only appended to.
// Whatever part of a file survives a crash reads back as a conversation that providers accept.
package history

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spinney-app/spinney/internal/lexical"
)

// version is that of the file format: a header, then one Record a line, all JSON.
const version = 1

type header struct {
	Version int `json:"spinneyHistory"`
}

var validID = lexical.Lazy(`^[a-z0-9]{1,64}$`)

// Log is one conversation's file. It holds neither the conversation nor an open file, and is for one goroutine at a time.
type Log struct {
	path string
	// start is where the latest summary is, as nothing before it counts.
	start int64
}

// New names a log, whose file is made by the first Append.
func New(dir, id string) *Log { return &Log{path: filepath.Join(dir, id+".jsonl")} }

// Open returns an earlier log. It fails for one that is missing, or that this version cannot read.
func Open(dir, id string) (*Log, error) {
	if !validID().MatchString(id) {
		return nil, os.ErrNotExist
	}
	log := New(dir, id)
	file, err := os.Open(log.path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var head header
	line, _ := bufio.NewReader(file).ReadSlice('\n')
	if err := json.Unmarshal(line, &head); err != nil || head.Version < 1 {
		return nil, fmt.Errorf("%s does not hold a conversation", log.path)
	}
	if head.Version > version {
		return nil, fmt.Errorf("%s was written by a newer Spinney", log.path)
	}
	return log, nil
}

// Load reads the conversation. It passes over a line that is torn or damaged, and may run while another Log appends.
func (l *Log) Load() (*Conversation, error) {
	conversation := &Conversation{}
	file, err := os.Open(l.path)
	if errors.Is(err, os.ErrNotExist) {
		return conversation, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	at, err := file.Seek(l.start, io.SeekStart)
	for reader := bufio.NewReader(file); err == nil; {
		var line []byte
		line, err = reader.ReadBytes('\n')
		var record Record
		if json.Unmarshal(line, &record) == nil {
			conversation.Apply(record)
			if record.Summary != nil {
				l.start = at
			}
		}
		at += int64(len(line))
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return conversation, nil
}

// Append adds a record. It then survives the daemon's death, and after Sync the machine's.
func (l *Log) Append(record Record) error {
	line, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	lead, err := l.leadIn(file)
	if err == nil {
		_, err = file.Write(append(append(lead, line...), '\n'))
	}
	return errors.Join(err, file.Close())
}

// leadIn is what must come before the next line: the header, or the end of a line that was torn.
func (l *Log) leadIn(file *os.File) ([]byte, error) {
	stat, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if stat.Size() == 0 {
		l.start = 0
		head, err := json.Marshal(header{version})
		return append(head, '\n'), err
	}
	last := make([]byte, 1)
	if _, err := file.ReadAt(last, stat.Size()-1); err != nil || last[0] == '\n' {
		return nil, err
	}
	return []byte{'\n'}, nil
}

// Sync waits until the file is on the disk.
func (l *Log) Sync() error {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
