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
)

const (
	maxNameBytes = 100
	maxSlugRunes = 24
	maxSlugWords = 4
)

var (
	namePattern = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN._-]*$`)
	// Git refuses the first three in a branch, and Windows the rest as a folder.
	reservedPattern = regexp.MustCompile(`(?i)\.\.|\.$|\.lock$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

func validName(name string) bool {
	return len(name) <= maxNameBytes && namePattern.MatchString(name) && !reservedPattern.MatchString(name)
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

// chooseName finds a name that is free both as a folder in parent and as a branch.
func chooseName(ctx context.Context, repo *git.Repo, parent string, opts Options) (name, branch string, err error) {
	if opts.Name != "" && !validName(opts.Name) {
		return "", "", api.Errorf(api.CodeInvalid,
			"%q cannot name a worktree and its branch. Use up to %d letters, digits, dashes, underscores and single dots, starting with a letter or digit.",
			opts.Name, maxNameBytes)
	}
	refs, err := repo.Command("for-each-ref", "--format=%(refname)", git.BranchPrefix).Line(ctx)
	if err != nil {
		return "", "", err
	}
	// Case is ignored because branches are files, and many disks ignore it.
	branches := strings.Split(strings.ToLower(refs), "\n")
	prefix := "spinney/"
	if slices.Contains(branches, git.BranchPrefix+"spinney") {
		prefix = "spinney-" // git cannot have both a branch and branches below it
	}
	taken := func(name string) bool {
		ref := git.BranchPrefix + prefix + strings.ToLower(name)
		_, err := os.Lstat(filepath.Join(parent, name))
		return err == nil || slices.ContainsFunc(branches, func(b string) bool { return b == ref || strings.HasPrefix(b, ref+"/") })
	}
	if opts.Name == "" {
		name = firstFree(slug(opts.Title), taken)
		return name, prefix + name, nil
	}
	if taken(opts.Name) {
		return "", "", api.Errorf(api.CodeRefused, "The branch %s%s or the folder %s already exists. Choose another worktree name.",
			prefix, opts.Name, filepath.Join(parent, opts.Name))
	}
	return opts.Name, prefix + opts.Name, nil
}

func firstFree(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// repositoryFolder returns the folder for repo's worktrees, numbered if another repository has the same name.
func repositoryFolder(repo *git.Repo, home string) (string, error) {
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
