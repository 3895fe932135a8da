package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/proc"
)

// confineArgument makes this program confine itself, and then become the command that follows.
const confineArgument = "--confine-with-landlock"

// exitCannotConfine is what a shell gives for a command that it cannot run.
const exitCannotConfine = 126

const (
	readRights      = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSResolveUnix
	writeFileRights = readRights | ll.AccessFSWriteFile | ll.AccessFSTruncate
	writeDirRights  = writeFileRights | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg |
		ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSRefer
	handledRights = writeDirRights | ll.AccessFSMakeChar | ll.AccessFSMakeBlock
)

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm"}

// Doing this here serves every program that can start a sandbox, and skips the rest of its start-up.
func init() {
	if len(os.Args) > 3 && os.Args[1] == confineArgument {
		fmt.Fprintln(os.Stderr, "landlock:", confineAndRun(os.Args[2], os.Args[3:]))
		os.Exit(exitCannotConfine)
	}
}

func underLandlock(l layout, command proc.Command) (proc.Command, error) {
	// Before version 2 no file can move between folders. Asking for less than there is would silently confine nothing.
	if version, err := ll.LandlockGetABIVersion(); err != nil || version < 2 {
		return command, errors.New("it needs Linux 5.19 or newer, with Landlock switched on")
	}
	// Landlock can only add rights further down, so what is guarded inside a writable folder is writable.
	maps.DeleteFunc(l, func(_ string, to access) bool { return to == guarded })
	for _, device := range devices {
		l.set(device, write)
	}
	if temp, err := filepath.EvalSymlinks(cmp.Or(lookUp(command.Env, "TMPDIR"), "/tmp")); err == nil && l.divided(temp, write) {
		own, err := ownTemp(temp)
		if err != nil {
			return command, err
		}
		command.Env = append(command.Env, "TMPDIR="+own)
	}
	// JSON would alter a path that is not UTF-8.
	quoted := map[string]access{}
	for path, to := range l {
		quoted[strconv.Quote(path)] = to
	}
	encoded, err := json.Marshal(quoted)
	command.Args = slices.Concat([]string{"/proc/self/exe", confineArgument, string(encoded)}, command.Args)
	return command, err
}

// ownTemp stands in for a temp folder that nothing can be added to.
func ownTemp(temp string) (string, error) {
	dir := filepath.Join(temp, "spinney-temp-"+strconv.Itoa(os.Geteuid()))
	_ = os.Mkdir(dir, 0o700) // it is usually there
	var stat unix.Stat_t
	if err := unix.Lstat(dir, &stat); err != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR || int(stat.Uid) != os.Geteuid() {
		return "", fmt.Errorf("%s is not a folder of your own", dir)
	}
	return dir, nil
}

// grants reports whether an access includes what is wanted, which is read or write.
func (a access) grants(wanted access) bool { return a == write || (wanted == read && a != hidden) }

// divided reports whether something below a folder lacks the wanted access.
func (l layout) divided(dir string, wanted access) bool {
	for path, to := range l {
		if path != dir && !to.grants(wanted) && lexical.Within(dir, path) {
			return true
		}
	}
	return false
}

// grant returns the rules that give access to a path. A divided folder gets none itself, and each of its present entries gets its own.
func (l layout) grant(path string, dir bool, wanted access) []landlock.Rule {
	if !dir || !l.divided(path, wanted) {
		rights := landlock.AccessFSSet(readRights)
		if wanted == write && dir {
			rights = writeDirRights
		} else if wanted == write {
			rights = writeFileRights
		}
		return []landlock.Rule{landlock.PathAccess(rights, path).IgnoreIfMissing()}
	}
	var rules []landlock.Rule
	entries, _ := os.ReadDir(path) // what cannot be listed gets nothing
	for _, entry := range entries {
		inner := filepath.Join(path, entry.Name())
		// A rule for a link would hold for what it leads to.
		if _, own := l[inner]; !own && entry.Type()&os.ModeSymlink == 0 {
			rules = append(rules, l.grant(inner, entry.IsDir(), wanted)...)
		}
	}
	return rules
}

func confineAndRun(encoded string, command []string) error {
	var quoted map[string]access
	if err := json.Unmarshal([]byte(encoded), &quoted); err != nil {
		return err
	}
	l := layout{"/": read}
	for path, to := range quoted {
		path, _ = strconv.Unquote(path) // quoted by underLandlock
		l[path] = to
	}
	var rules []landlock.Rule
	for path, to := range l {
		for _, wanted := range []access{read, write} {
			if to.grants(wanted) {
				rules = append(rules, l.grant(path, isDir(path), wanted)...)
			}
		}
	}
	env, err := os.ReadFile("/proc/self/environ") // as it was given, whatever other packages have done since
	if err != nil {
		return err
	}
	runtime.LockOSThread() // capabilities belong to a thread
	if err := (landlock.Config{HandledAccessFS: handledRights}).BestEffort().Restrict(rules...); err != nil {
		return err
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	return fmt.Errorf("run %s: %w", command[0], syscall.Exec(command[0], command, strings.Split(strings.TrimSuffix(string(env), "\x00"), "\x00")))
}

// dropCapabilities leaves root only its rights over files. Some of the others reach past Landlock, into other processes.
// Landlock has set no_new_privs, so running a program brings none back.
func dropCapabilities() error {
	const kept = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	sets = [2]unix.CapUserData{{Effective: sets[0].Effective & kept, Permitted: sets[0].Permitted & kept}}
	return unix.Capset(&header, &sets[0])
}
