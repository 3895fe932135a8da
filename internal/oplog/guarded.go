package oplog

import (
	"io/fs"
	"path"
)

// ifHolds acts straight after finding that a path holds want, and has not changed while it was being read.
func (d disk) ifHolds(name string, want state, act func() error) error {
	first, err := d.lstat(name)
	if err != nil {
		return err
	}
	found, err := d.look(name)
	if err != nil {
		return err
	}
	last, err := d.lstat(name)
	if err != nil {
		return err
	}
	if found != want || !sameVersion(first, last) {
		return errEdited
	}
	return act()
}

// makeFolder makes a folder and those above it, none of which may be a link. A zero mode is the default one.
func (d disk) makeFolder(name string, mode fs.FileMode) error {
	switch found, err := d.kindAt(name); {
	case err != nil || found == folder:
		return err
	case found != absent:
		return errEdited
	}
	if err := d.makeFolder(path.Dir(name), 0); err != nil {
		return err
	}
	if err := d.Mkdir(name, 0o777); err != nil || mode == 0 {
		return err
	}
	_ = d.Chmod(name, mode) // some file systems have no modes
	return nil
}

func (d disk) removeIfEmpty(name string) error {
	if found, err := d.kindAt(name); err != nil || found != folder {
		return err
	}
	if entries, err := d.entries(name); err != nil || len(entries) > 0 {
		return err
	}
	return d.Remove(name)
}
