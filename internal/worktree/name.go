package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
)

const (
	maxNameBytes = 100
	maxSlugRunes = 24
	maxSlugWords = 4
)

var (
	namePattern = lexical.Lazy(`^[\pL\pN_][\pL\pM\pN._-]*$`)
	// Git refuses the first three in a branch, and Windows the rest as a folder.
	reservedPattern = regexp.MustCompile(`(?i)\.\.|\.$|\.lock$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

func validName(name string) bool {
	return len(name) <= maxNameBytes && namePattern().MatchString(name) && !reservedPattern.MatchString(name)
}

// slug makes a short name from the first words of a title in any script.
func slug(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	})
	var name []rune
	for i, word := range words[:min(len(words), maxSlugWords)] {
		if i > 0 {
			word = "-" + word
		}
		longer := slices.Concat(name, []rune(word))
		if i > 0 && len(longer) > maxSlugRunes {
			break
		}
		name = longer[:min(len(longer), maxSlugRunes)]
	}
	if !validName(string(name)) {
		return "agent"
	}
	return string(name)
}

// names knows which names are taken, as a folder in parent or as a branch in any of an agent's repositories.
type names struct {
	parent, prefix string
	// Case is ignored because branches are files, and many disks ignore it.
	branches []string
	given    map[string][]string // by common git directory
}

func takenNames(ctx context.Context, members []*Worktree, parent string) (*names, error) {
	n := &names{parent: parent, prefix: "spinney/", given: map[string][]string{}}
	for _, w := range members {
		refs, err := w.main.Command("for-each-ref", "--format=%(refname:lstrip=2)", git.BranchPrefix).Line(ctx)
		if err != nil {
			return nil, err
		}
		n.branches = append(n.branches, strings.Split(strings.ToLower(refs), "\n")...)
	}
	if slices.Contains(n.branches, "spinney") {
		n.prefix = "spinney-" // git cannot have both a branch and branches below it
	}
	return n, nil
}

func (n *names) branchTaken(name string) bool {
	branch := n.prefix + strings.ToLower(name)
	return slices.ContainsFunc(n.branches, func(b string) bool { return b == branch || strings.HasPrefix(b, branch+"/") })
}

func (n *names) taken(name string) bool {
	_, err := os.Lstat(filepath.Join(n.parent, name))
	return err == nil || n.branchTaken(name)
}

func (n *names) choose(opts Options) (string, error) {
	switch {
	case opts.Name == "":
		return firstFree(slug(opts.Title), n.taken), nil
	case !validName(opts.Name):
		return "", api.Errorf(api.CodeInvalid,
			"%q cannot name a worktree and its branch. Use up to %d letters, digits, dashes, underscores and single dots, starting with a letter or digit.",
			opts.Name, maxNameBytes)
	case n.taken(opts.Name):
		return "", api.Errorf(api.CodeRefused, "The branch %s%s or the folder %s already exists. Choose another worktree name.",
			n.prefix, opts.Name, filepath.Join(n.parent, opts.Name))
	}
	return opts.Name, nil
}

// branch gives out a branch for the chosen name. A second worktree of one repository cannot share it, and gets a numbered one.
func (n *names) branch(repo *git.Repo, name string) string {
	given := n.given[repo.CommonDir]
	name = firstFree(name, func(name string) bool { return n.branchTaken(name) || slices.Contains(given, name) })
	n.given[repo.CommonDir] = append(given, name)
	return n.prefix + name
}

func firstFree(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// parentFolder returns the folder for a workspace's worktrees, or else for repo's, numbered if another repository has the same name.
func parentFolder(repo *git.Repo, opts Options) (string, error) {
	home := opts.Home
	if !filepath.IsAbs(home) {
		return "", fmt.Errorf("the worktrees folder %q is not an absolute path", home)
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return "", err
	}
	home, err := filepath.EvalSymlinks(home)
	if err != nil {
		return "", err
	}
	if validName(opts.Workspace) {
		return filepath.Join(home, opts.Workspace), nil
	} else if opts.Workspace != "" {
		return filepath.Join(home, slug(opts.Workspace)), nil
	}
	name := firstFree(filepath.Base(repo.Top), func(name string) bool { return servesAnother(repo, filepath.Join(home, name)) })
	return filepath.Join(home, name), nil
}

func servesAnother(repo *git.Repo, folder string) bool {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if admin, ok := readPointer(filepath.Join(folder, entry.Name(), ".git")); ok {
			return !git.SameFile(filepath.Dir(filepath.Dir(admin)), repo.CommonDir)
		}
	}
	return false
}
