package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// Repo is one checkout of a repository. Its paths are absolute, with links resolved.
type Repo struct {
	Top       string // the folder that holds .git
	GitDir    string // this checkout's HEAD and index
	CommonDir string // objects and refs, shared by all worktrees

	sha256  bool
	scratch string // the folder that takes new objects in the repository's place, if any
}

// FindTop returns the top folder of the checkout that holds path. It runs no git, so it is safe before trust.
func FindTop(path string) (string, error) {
	start, err := resolveFolder(path)
	if err != nil {
		return "", err
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			return dir, nil
		}
		if IsGitDir(dir) {
			return "", errBare(dir)
		}
		if dir == filepath.Dir(dir) {
			return "", api.Errorf(api.CodeNotARepository,
				"%s is not in a git repository. Choose one, or run \"git init\" there and make a first commit.", start)
		}
	}
}

// Open finds the checkout that holds dir. It asks git only if something that decides the answer has changed.
func Open(ctx context.Context, dir string) (*Repo, error) {
	top, err := FindTop(dir)
	if err != nil {
		return nil, err
	}
	before, usual := readLayout(top)
	if known, ok := opened.Get(before); usual && ok && ctx.Err() == nil {
		return &known, nil
	}
	repo, err := askAbout(ctx, top)
	if err == nil && usual && repo.GitDir == before.gitDir && repo.CommonDir == before.commonDir {
		if after, _ := readLayout(top); after == before {
			opened.Put(before, *repo)
		}
	}
	return repo, err
}

func askAbout(ctx context.Context, top string) (*Repo, error) {
	facts, err := revParse(ctx, top, "--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format")
	if ExitedWith(err, 128) {
		return nil, errUnusable(top, api.AsError(err))
	} else if err != nil {
		return nil, err
	}
	// Git passes over a damaged .git folder and answers for the repository above it.
	if !SameFile(facts[0], top) {
		return nil, api.Errorf(api.CodeNotARepository,
			"The .git in %s is damaged or belongs to %s. Repair it, or choose another folder.", top, facts[0])
	}
	return &Repo{Top: top, GitDir: filepath.Clean(facts[1]), CommonDir: filepath.Clean(facts[2]), sha256: facts[3] == "sha256"}, nil
}

// revParse returns one answer for each question.
func revParse(ctx context.Context, dir string, questions ...string) ([]string, error) {
	args := append([]string{"rev-parse", "--path-format=absolute"}, questions...)
	output, err := (&Command{dir: dir, args: args}).Line(ctx)
	if err != nil || len(questions) == 1 {
		return []string{output}, err
	}
	if answers := strings.Split(output, "\n"); len(answers) == len(questions) {
		return answers, nil
	}
	var answers []string // a path holds a newline, and rev-parse has no -z
	for _, question := range questions {
		answer, err := revParse(ctx, dir, question)
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer...)
	}
	return answers, nil
}

// Abs turns a path as git prints it into one on disk.
func (r *Repo) Abs(path string) string { return filepath.Join(r.Top, filepath.FromSlash(path)) }

// SameFile reports whether both paths exist and name one file or folder.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func resolveFolder(path string) (string, error) {
	resolved, err := filepath.Abs(path)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", api.Errorf(api.CodeNotARepository, "The folder %s does not exist. Check the path.", path)
	} else if err != nil {
		return "", api.Errorf(api.CodeNotARepository, "The folder %s cannot be read: %v. Check the path and its permissions.", path, err)
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return "", api.Errorf(api.CodeNotARepository, "%s is a file. Choose the folder of a git repository.", path)
	}
	return resolved, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsGitDir reports whether a folder is a repository's own: a bare one, or a .git.
func IsGitDir(dir string) bool {
	return exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects")) && exists(filepath.Join(dir, "refs"))
}

func errBare(dir string) error {
	return api.Errorf(api.CodeNotARepository,
		"%s is a bare repository or a .git folder, with no files checked out. Choose one of its checkouts, or make one with \"git worktree add\".", dir)
}

func errUnusable(top string, cause *api.Error) error {
	if strings.Contains(cause.Output, "must be run in a work tree") {
		return errBare(top)
	}
	refusal := api.Errorf(api.CodeNotARepository, "%s. Run \"git status\" there to see how to put it right.", strings.TrimSuffix(cause.Message, "."))
	refusal.Output = cause.Output
	return refusal
}
