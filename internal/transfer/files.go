package transfer

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

// maxFileBytes bounds one file. A longer output is cut there.
const maxFileBytes = 256 << 20

// ownFile matches the files that an agent has in Spinney's home: long output, attachments, and what its checks printed.
var ownFile = lexical.Lazy(`^(outputs/([0-9]{1,9}\.txt|attachments/[a-z0-9]{12})|checks/[a-z0-9]{12}\.txt)$`)

func (m *Mover) folders(agentID string) map[string]string {
	return map[string]string{"outputs": filepath.Join(m.parts.OutputDir, agentID), "checks": filepath.Join(m.parts.CheckDir, agentID)}
}

// filePath takes a name that ownFile matches.
func (m *Mover) filePath(agentID, name string) string {
	folder, rest, _ := strings.Cut(name, "/")
	return filepath.Join(m.folders(agentID)[folder], filepath.FromSlash(rest))
}

// filesOf returns the sizes of some agents' files, by AGENT/NAME.
func (m *Mover) filesOf(agentIDs []string) map[string]int64 {
	sizes := map[string]int64{}
	for _, id := range agentIDs {
		for folder, dir := range m.folders(id) {
			_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error { // most agents have no folder
				if name := folder + "/" + path; err == nil && entry.Type().IsRegular() && ownFile().MatchString(name) {
					if info, err := entry.Info(); err == nil {
						sizes[id+"/"+name] = min(info.Size(), maxFileBytes)
					}
				}
				return nil
			})
		}
	}
	return sizes
}

// eachFile passes over those that have gone since they were listed, as the attachment of a message that was withdrawn.
func (m *Mover) eachFile(agentID string, have map[string]int64, use func(name string, size int64, content io.Reader) error) error {
	sizes := m.filesOf([]string{agentID})
	for _, key := range slices.Sorted(maps.Keys(sizes)) {
		if size, has := have[key]; has && size == sizes[key] {
			continue
		}
		name := strings.TrimPrefix(key, agentID+"/")
		file, err := os.Open(m.filePath(agentID, name))
		if err == nil {
			err = errors.Join(use(name, sizes[key], file), file.Close())
		} else if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Mover) writeFiles(w parcelWriter, agentID string, have map[string]int64) error {
	return m.eachFile(agentID, have, func(name string, size int64, content io.Reader) error {
		return w.add(fileEntry+"/"+agentID+"/"+name, size, content)
	})
}

// putFile returns once the file is on the disk, since the other end may delete its own after that.
func (m *Mover) putFile(agentID, name string, size int64, content io.Reader) error {
	if !ownFile().MatchString(name) || size > maxFileBytes {
		return errDamaged("it has a file that no agent could have")
	}
	path := m.filePath(agentID, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path+"."+api.NewID(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = io.CopyN(file, content, size)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func (m *Mover) removeFiles(agentID string) (err error) {
	for _, dir := range m.folders(agentID) {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	return err
}
