package gitrepo

// State is all of a checkout that an undo must bring back: bytes, modes, index, HEAD and the user's refs.
type State struct {
	Files map[string]string
	// Index has each entry with its flags, and Intents the files of "git add --intent-to-add".
	Index, Intents string
	Head, Refs     string
	Config         string
}

// State reads the checkout. It leaves out Spinney's own refs, and the file times that the index caches.
func (r *Repo) State() State {
	r.t.Helper()
	branch, _ := r.TryGit("symbolic-ref", "--quiet", "HEAD")
	commit, _ := r.TryGit("rev-parse", "--quiet", "--verify", "HEAD")
	return State{
		Files: r.Files(), Index: r.Git("ls-files", "--stage", "-v"), Head: branch + " " + commit, Config: r.Git("config", "--local", "--list"),
		Intents: r.Git("diff-files", "--name-status", "--diff-filter=A"),
		Refs:    r.Git("for-each-ref", "refs/heads", "refs/tags", "refs/remotes", "refs/stash"),
	}
}
