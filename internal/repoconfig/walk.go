package repoconfig

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A link can lead a configuration folder to the top of a large repository, so a walk is bounded.
const (
	maxWalkDepth   = 6
	maxWalkEntries = 2000
)

// filesIn lists the wanted files under a folder of a place. Where both checkouts have one, the agent's own is taken.
// A folder that holds a file named leaf has nothing else of interest.
func (l *loading) filesIn(p place, folder, leaf string, wanted func(name string) bool) (files []Origin) {
	for _, top := range p.find(folder) {
		visited, budget := map[string]bool{}, maxWalkEntries
		var walk func(dir Origin, depth int)
		walk = func(dir Origin, depth int) {
			target, err := l.locate(dir, dir.Path)
			if err != nil {
				l.warn(dir, "%v, so it was not used.", err)
				return
			}
			if visited[target] {
				return
			}
			visited[target] = true
			entries, _ := os.ReadDir(target) // a file of the folder's name holds none
			if at := slices.IndexFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == leaf }); at >= 0 && depth > 0 {
				entries = entries[at : at+1]
			}
			for _, entry := range entries {
				if budget--; budget < 0 {
					l.warn(top, "it holds more than the limit of %d files and folders, so the rest were not read.", maxWalkEntries)
					return
				}
				child := dir
				child.Path, child.Name = filepath.Join(dir.Path, entry.Name()), path.Join(dir.Name, entry.Name())
				switch {
				case entry.Name() == "node_modules", entry.Name() == ".git", strings.HasPrefix(entry.Name(), "._"):
				case isFolder(child.Path):
					if depth < maxWalkDepth {
						walk(child, depth+1)
					}
				case wanted(entry.Name()) && !slices.ContainsFunc(files, func(file Origin) bool { return file.Name == child.Name }):
					files = append(files, child)
				}
			}
		}
		walk(top, 0)
	}
	return files
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func endsIn(extensions ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(extensions, strings.ToLower(path.Ext(name))) }
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
