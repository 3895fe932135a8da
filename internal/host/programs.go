package host

import (
	"bufio"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
)

// Platform is this program's own.
const Platform = runtime.GOOS + "/" + runtime.GOARCH

// Programs finds the spinney program for a site's platform, and readies it for upload. It is safe for concurrent use.
type Programs struct {
	// Self is the running program, which serves for its own platform.
	Self string
	// Dir is searched for the others, and then Self's folder. It also keeps the packs.
	Dir string

	mu    sync.Mutex
	known map[string]program
}

// program is one build, named by its ID as a git blob.
type program struct {
	platform, path, id string
	info               os.FileInfo
}

// platformOf reads what uname -sm prints.
func platformOf(system, machine string) string {
	arch, renamed := map[string]string{"x86_64": "amd64", "aarch64": "arm64", "i386": "386", "i686": "386", "armv7l": "arm"}[machine]
	if !renamed {
		arch = machine
	}
	return strings.ToLower(system + "/" + arch)
}

func fileName(platform string) string { return "spinney-" + strings.ReplaceAll(platform, "/", "-") }

func (p *Programs) find(name, platform string) (program, error) {
	paths := []string{filepath.Join(p.Dir, fileName(platform)), filepath.Join(filepath.Dir(p.Self), fileName(platform))}
	if platform == Platform {
		paths = []string{runningProgram, p.Self}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		if last, ok := p.known[platform]; ok && unchanged(last.info, info) {
			return last, nil
		}
		found := program{platform: platform, path: path, info: info}
		if found.id, err = BlobID(path); err != nil {
			return found, fmt.Errorf("cannot read the program for %s: %w", name, err)
		}
		if p.known == nil {
			p.known = map[string]program{}
		}
		p.known[platform] = found
		return found, nil
	}
	return program{}, api.Errorf(api.CodeHostFailed, "%s is %s, and this machine has no spinney program for that. Build one with `make host-programs`, or with `make cli` on such a machine, and save it as %s.", name, platform, paths[0])
}

// runningProgram is still this build on Linux after its file has been replaced.
const runningProgram = "/proc/self/exe"

func unchanged(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// BlobID returns the ID that git gives a file's bytes.
func BlobID(path string) (string, error) {
	file, size, err := openSized(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum := sha1.New()
	_, _ = fmt.Fprintf(sum, "blob %d\x00", size)
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}

func openSized(path string) (*os.File, int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

// pack opens a git pack of the program. It is compressed once, since each pod needs it.
func (p *Programs) pack(of program) (*os.File, int64, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	dir := filepath.Join(p.Dir, "packs", fileName(of.platform))
	path := filepath.Join(dir, of.id+".pack")
	if file, size, err := openSized(path); err == nil {
		return file, size, nil
	}
	_ = os.RemoveAll(dir) // earlier builds
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, 0, err
	}
	file, err := os.Create(path + ".new")
	if err != nil {
		return nil, 0, err
	}
	if err := errors.Join(writePack(file, of.path), file.Sync(), file.Close()); err != nil {
		return nil, 0, errors.Join(err, os.Remove(file.Name()))
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return nil, 0, err
	}
	return openSized(path)
}

// writePack writes a pack of one blob, as gitformat-pack(5) lays it out.
func writePack(to io.Writer, path string) error {
	file, size, err := openSized(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	const blob, more = 3 << 4, 0x80
	sum := sha1.New()
	out := bufio.NewWriterSize(io.MultiWriter(to, sum), 1<<16)
	_, _ = out.WriteString("PACK\x00\x00\x00\x02\x00\x00\x00\x01") // Flush reports a failed write
	_, _ = out.Write(binary.AppendUvarint([]byte{more | blob | byte(size&15)}, uint64(size>>4)))
	squeezed, _ := zlib.NewWriterLevel(out, zlib.BestSpeed) // a known level
	_, err = io.Copy(squeezed, file)
	if err = errors.Join(err, squeezed.Close(), out.Flush()); err == nil {
		_, err = to.Write(sum.Sum(nil))
	}
	return err
}
