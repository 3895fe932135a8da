package jsonc

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/spinney-app/spinney/backend/api"
)

// Edit changes a file, or makes it, in one step that a crash cannot leave half done.
// The file keeps its encoding, line endings and mode, and a link to it stays a link.
func Edit(path string, change func(*Document) error) error {
	path, err := followLinks(path)
	if err != nil {
		return err
	}
	before, err := readRaw(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, err := decodeText(before)
	if err != nil {
		return err
	}
	doc, err := parse(text)
	if err != nil {
		return err
	}
	if err := change(doc); err != nil {
		return err
	}
	after, err := encodeLike(before, doc.text)
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	if len(after) > api.MaxSettingsBytes {
		return errors.New("it would be larger than the limit of 1 MiB")
	}
	return replace(path, before, after)
}

// followLinks also follows a link to a file that does not exist yet.
func followLinks(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	target, _ := os.Readlink(path)
	if target == "" {
		return path, nil
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(path), target)
	}
	return followLinks(target)
}

func encodeLike(original, text []byte) ([]byte, error) {
	if bytes.Contains(original, []byte("\r")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	for mark, known := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(original, []byte(mark)) {
			return known.NewEncoder().Bytes(text)
		}
	}
	return text, nil
}

func replace(path string, before, after []byte) error {
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if mode&0o200 == 0 {
		return errors.New("it is read-only")
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.Write(after)
	if err = errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if now, _ := readRaw(path); !bytes.Equal(now, before) {
		return errors.New("another program saved it at the same time")
	}
	return os.Rename(draft.Name(), path)
}
