package workspace

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/jsonc"
)

const fileSuffix = ".code-workspace"

type fileFolder struct {
	Path string `json:"path"`
	URI  string `json:"uri"`
}

func namesFile(path string) bool {
	if !strings.EqualFold(filepath.Ext(path), fileSuffix) {
		return false
	}
	info, err := os.Stat(path)
	return err != nil || !info.IsDir()
}

// openFile reads a .code-workspace. As in an editor, a folder that cannot be opened does not stop the rest.
func openFile(given string) (workspace api.Workspace, err error) {
	if _, err := resolvePath(given, "file"); err != nil {
		return workspace, err
	}
	// Relative paths count from where the file was opened, even if it is a link.
	dir, err := resolveFolder(filepath.Dir(given))
	if err != nil {
		return workspace, err
	}
	name := filepath.Base(given)
	workspace.File, workspace.Name = filepath.Join(dir, name), strings.TrimSuffix(name, filepath.Ext(name))
	if workspace.Roots, workspace.Warnings, err = readFolders(workspace.File); err != nil {
		return workspace, api.Errorf(api.CodeInvalid, "Cannot use %s: %s. Fix the file, and open it again.", workspace.File, strings.TrimSuffix(err.Error(), "."))
	}
	return workspace, nil
}

func readFolders(file string) (folders, warnings []string, err error) {
	doc, err := jsonc.Read(file)
	if err != nil {
		return nil, nil, err
	}
	var content struct {
		Folders []fileFolder `json:"folders"`
	}
	if err := doc.Decode(&content); err != nil {
		return nil, nil, err
	}
	if len(content.Folders) == 0 {
		return nil, nil, doc.ErrorAt([]string{"folders"}, `it lists no folders, as in "folders": [{"path": "."}]`)
	}
	var firstProblem error
	for i, listed := range content.Folders {
		at := []string{"folders", strconv.Itoa(i)}
		if listed == (fileFolder{}) {
			return nil, nil, doc.ErrorAt(at, `this folder needs a "path" or a "uri"`)
		}
		folder, err := listed.resolve(filepath.Dir(file))
		if err == nil {
			folders = append(folders, folder)
			continue
		}
		warnings = append(warnings, fmt.Sprintf("A folder in %s was left out (%v)", filepath.Base(file), strings.TrimSuffix(doc.ErrorAt(at, err.Error()).Error(), "."))+".")
		if firstProblem == nil {
			firstProblem = doc.ErrorAt(at, "none of its folders can be opened: "+err.Error())
		}
	}
	if len(folders) == 0 {
		return nil, nil, firstProblem
	}
	return folders, warnings, nil
}

func (f fileFolder) resolve(dir string) (_ string, err error) {
	path := f.Path
	if path == "" {
		if path, err = pathOfURI(f.URI); err != nil {
			return "", err
		}
	}
	from := func(path string) string {
		if filepath.IsAbs(path) || strings.HasPrefix(path, "~/") {
			return path
		}
		return filepath.Join(dir, path)
	}
	// The file may have been saved on Windows, or on macOS, which stores accents apart from their letters.
	portable := strings.ReplaceAll(path, `\`, "/")
	for _, spelling := range []string{path, norm.NFC.String(portable), norm.NFD.String(portable)} {
		if folder, err := resolveFolder(from(spelling)); err == nil {
			return folder, nil
		}
	}
	return "", fmt.Errorf("there is no folder that can be opened at %s", from(path))
}

func pathOfURI(uri string) (string, error) {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return "", errors.New(strconv.Quote(uri) + " is not a folder on this computer")
	}
	switch local := parsed.Host == "" || parsed.Host == "localhost"; {
	case runtime.GOOS == "windows" && local:
		return filepath.FromSlash(strings.TrimPrefix(parsed.Path, "/")), nil
	case runtime.GOOS == "windows":
		return filepath.FromSlash("//" + parsed.Host + parsed.Path), nil
	case !local:
		return "", errors.New(strconv.Quote(uri) + " is not a folder on this computer")
	}
	return parsed.Path, nil
}
