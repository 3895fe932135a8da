package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// device is a pseudoconsole, which Windows has had since version 10, 1809.
type device struct {
	input, output *os.File
	child         *os.Process

	mu      sync.Mutex
	console windows.Handle // 0 once closed
}

func startInDevice(command Command, columns, rows int) (*device, error) {
	inR, inW, inErr := os.Pipe()
	outR, outW, outErr := os.Pipe()
	defer closeAll(inR, outW)
	d := &device{input: inW, output: outR}
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = windows.CreatePseudoConsole(coord(columns, rows), windows.Handle(inR.Fd()), windows.Handle(outW.Fd()), 0, &d.console)
	}
	if err == nil {
		err = d.start(command)
	}
	if err != nil {
		_ = d.Close()
		return nil, fmt.Errorf("start %s in a pseudoconsole: %w", command.Args[0], err)
	}
	return d, nil
}

func coord(columns, rows int) windows.Coord { return windows.Coord{X: int16(columns), Y: int16(rows)} }

// start calls Windows itself, because os/exec cannot pass a pseudoconsole.
func (d *device) start(command Command) error {
	attributes, err := windows.NewProcThreadAttributeList(1)
	if err != nil {
		return err
	}
	defer attributes.Delete()
	// This attribute takes the handle itself where others take a pointer.
	value := *(*unsafe.Pointer)(unsafe.Pointer(&d.console))
	if err := attributes.Update(windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, value, unsafe.Sizeof(d.console)); err != nil {
		return err
	}
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List()}
	startup.Cb = uint32(unsafe.Sizeof(startup))
	startup.Flags = windows.STARTF_USESTDHANDLES // and none given, or the child would write to the daemon's log

	line, lineErr := windows.UTF16PtrFromString(windows.ComposeCommandLine(command.Args))
	dir, dirErr := windows.UTF16PtrFromString(command.Dir)
	if err := errors.Join(lineErr, dirErr); err != nil {
		return err
	}
	variables := (&exec.Cmd{Env: command.Env}).Environ() // without repeats
	block := utf16.Encode([]rune(strings.Join(variables, "\x00") + "\x00\x00"))
	var started windows.ProcessInformation
	flags := uint32(windows.EXTENDED_STARTUPINFO_PRESENT | windows.CREATE_UNICODE_ENVIRONMENT)
	if err := windows.CreateProcess(nil, line, nil, nil, false, flags, &block[0], dir, &startup.StartupInfo, &started); err != nil {
		return err
	}
	d.child, err = os.FindProcess(int(started.ProcessId))
	return errors.Join(err, windows.CloseHandle(started.Thread), windows.CloseHandle(started.Process))
}

func (d *device) Read(into []byte) (int, error)  { return d.output.Read(into) }
func (d *device) Write(data []byte) (int, error) { return d.input.Write(data) }

// Close ends any Read or Write.
func (d *device) Close() error {
	err := errors.Join(d.input.Close(), d.output.Close())
	d.hangUp(nil)
	return err
}

// Resize tells the program of a new size.
func (d *device) Resize(columns, rows int) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.console == 0 {
		return os.ErrClosed
	}
	return windows.ResizePseudoConsole(d.console, coord(columns, rows))
}

// ReadsKeys reports whether the program takes each key as it comes. On Windows that is not known.
func (d *device) ReadsKeys() bool { return false }

// Job names a program that the child has started. On Windows that is not known.
func (d *device) Job() string { return "" }

func (d *device) hangUp(*family) {
	d.mu.Lock()
	console := d.console
	d.console = 0
	d.mu.Unlock()
	if console != 0 {
		go windows.ClosePseudoConsole(console) // it waits until the last output has been read
	}
}

func exitOf(state *os.ProcessState) Exit { return Exit{Code: state.ExitCode()} }

// AwaitsLine reports whether the child is blocked in a read of its terminal. On Windows that is not known.
func (c *Console) AwaitsLine() bool { return false }
