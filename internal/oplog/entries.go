package oplog

import (
	"path"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// maxEntries bounds what Remove and Rename copy into the journal, with snapshot.MaxUntrackedBytes.
const maxEntries = 5000

// Remove plans to delete a file, a link, or a folder with all that it holds, whether or not git ignores it.
func (c *Checkout) Remove(name string) error {
	return c.takeAway(name, func(string, state) error { return nil })
}

// Rename plans to give a file, a link or a folder a name that nothing has, and that is not inside it.
func (c *Checkout) Rename(from, to string) error {
	// On a disk that ignores case, this also refuses a change of case alone, whose undo would take the two names for two files.
	if found, err := c.disk.kindAt(to); err != nil {
		return err
	} else if found != absent {
		return api.Errorf(api.CodeRefused, "%q already exists. Choose another name.", to)
	}
	return c.takeAway(from, func(name string, content state) error {
		name = to + strings.TrimPrefix(name, from)
		if content.Kind != folder {
			return c.create(name, content)
		}
		c.restore[name] = content.Mode
		c.KeepFolder(c.Repo.Abs(name))
		return nil
	})
}

// takeAway plans the removal of all that is at a path, and tells of each thing.
func (c *Checkout) takeAway(top string, taken func(name string, content state) error) error {
	names, err := c.allAt(top)
	if err != nil {
		return err
	}
	for _, name := range names {
		content, err := c.draft.journal.capture(c.disk, name)
		switch {
		case err != nil:
			return err
		case content.Kind == folder:
			c.prune[name] = true
		case content.Kind == file || content.Kind == link:
			c.put(name, content, state{})
		default:
			return errChangedMeanwhile([]string{name}, c.Repo.Top)
		}
		if err := taken(name, content); err != nil {
			return err
		}
	}
	return nil
}

// allAt lists a path and what lies below it, and refuses what an undo could not bring back.
func (c *Checkout) allAt(top string) ([]string, error) {
	refuse := func(name, why string) error {
		return api.Errorf(api.CodeRefused, "Nothing was changed, because %q %s Use a terminal for it.", name, why)
	}
	names, size := []string{top}, int64(0)
	for i := 0; i < len(names); i++ {
		info, err := c.disk.lstat(names[i])
		if err != nil {
			return nil, err
		}
		if strings.EqualFold(path.Base(names[i]), ".git") {
			return nil, refuse(path.Dir(names[i]), "is a repository of its own.")
		}
		switch kindOf(info) {
		case absent:
			return nil, errChangedMeanwhile(names[i:i+1], c.Repo.Top)
		case special:
			return nil, refuse(names[i], "is a pipe, socket or device, which undo could not bring back.")
		case folder:
			if info.Mode()&0o200 == 0 {
				return nil, refuse(names[i], "is a read-only folder.")
			}
			inside, err := c.disk.entries(names[i])
			if err != nil {
				return nil, err
			}
			names = append(names, inside...)
		default:
			size += info.Size()
		}
		if len(names) > maxEntries || size > snapshot.MaxUntrackedBytes {
			return nil, refuse(top, "is more than can be kept for undo: 5,000 files, or 100 MiB.")
		}
	}
	return names, nil
}
