package files

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"net/http"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/rooted"
)

// Read returns a file's text, or why it has none.
func (p Place) Read() (api.File, error) {
	info, err := p.at.Stat()
	if err != nil {
		return api.File{}, p.explain(err)
	}
	data, err := p.at.Load()
	if errors.Is(err, rooted.ErrTooLarge) {
		return api.File{Kind: api.FileIsTooLarge, Size: info.Size()}, nil
	}
	if err != nil {
		return api.File{}, p.explain(err)
	}
	file := api.File{Size: int64(len(data)), Version: versionOf(data), ReadOnly: info.Mode()&0o222 == 0, Executable: isExecutable(info)}
	if isImage(data) {
		file.Kind = api.FileIsImage
	} else if len(data) > api.MaxEditedBytes {
		file.Kind, file.Version = api.FileIsTooLarge, ""
	} else if text, err := decode(data); err != nil {
		file.Kind = api.FileIsBinary
	} else {
		file.Kind, file.Text, file.Spelling = api.FileIsText, text.shown, text.spelling()
	}
	return file, nil
}

func isExecutable(info fs.FileInfo) bool { return info.Mode()&0o100 != 0 }

// Bytes returns a file as it is on disk.
func (p Place) Bytes() ([]byte, error) {
	data, err := p.at.Load()
	return data, p.explain(err)
}

// isImage wants more than the first bytes, since a text may start with "BM" or "GIF89a".
func isImage(data []byte) bool {
	return strings.HasPrefix(http.DetectContentType(data), "image/") && rooted.LooksBinary(data)
}

func versionOf(data []byte) string {
	if data == nil {
		return ""
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Save replaces a file's text in one step, if it is still at that version. The empty version stands for no file,
// which is then made like was, or in UTF-8 if that is nil.
func (p Place) Save(shown, version string, was *api.FormerFile) (api.SavedFile, error) {
	before, err := p.at.Load()
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, rooted.ErrTooLarge) {
		return api.SavedFile{}, p.explain(err)
	}
	if errors.Is(err, rooted.ErrTooLarge) || versionOf(before) != version {
		return api.SavedFile{}, p.changed(version)
	}
	like, newMode := before, fs.FileMode(0o666)
	if before == nil && was != nil {
		if like, err = bytesOf(was.SpeltText); err != nil {
			return api.SavedFile{}, err
		}
		if was.Executable {
			newMode = 0o777
		}
	}
	text, err := decode(like)
	if err != nil {
		return api.SavedFile{}, api.Errorf(api.CodeRefused, "%q is a binary file, so text cannot be saved over it.", p.name)
	}
	after, err := text.encode(shown)
	if err != nil {
		return api.SavedFile{}, err
	}
	if len(after) > api.MaxEditedBytes {
		return api.SavedFile{}, api.Errorf(api.CodeTooLarge, "%q was not saved, since it would be larger than the editor's limit of 5 MiB. Use your IDE for it.", p.name)
	}
	if before == nil || !bytes.Equal(before, after) {
		if err = p.at.ReplaceOrMake(before, after, newMode); errors.Is(err, rooted.ErrChanged) {
			return api.SavedFile{}, p.changed(version)
		}
	}
	saved := api.SavedFile{Version: versionOf(append([]byte{}, after...)), Size: int64(len(after))}
	if now, err := decode(after); err == nil {
		saved.Spelling = now.spelling()
	}
	if info, err := p.at.Stat(); err == nil {
		saved.Executable = isExecutable(info)
	}
	return saved, p.explain(err)
}

func (p Place) changed(version string) error {
	what := "has changed since it was read. Compare the two, then save again."
	if _, err := p.at.Stat(); err != nil {
		what = "was deleted since it was read. Save it as a new file to bring it back."
	} else if version == "" {
		what = "already exists. Open it, or choose another name."
	}
	refusal := api.Errorf(api.CodeChangedMeanwhile, "Nothing was saved: %q %s", p.name, what)
	refusal.Paths = []string{p.name}
	return refusal
}
