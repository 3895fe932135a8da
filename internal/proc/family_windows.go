package proc

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// family is a job object. Windows ends its members when the daemon dies, so there are no leftovers.
type family struct{ job windows.Handle }

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// adopt puts a child that has just started into a new job. If that fails, only the child itself is ended.
func adopt(child *os.Process, _ *record) *family {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return &family{}
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	// Breaking away is how a daemon that a tool starts stays alive.
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	_ = child.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return &family{job: job}
}

func recall([]record) *family { return &family{} }

func (f *family) note() {}

func (f *family) end() (int, error) {
	if f.job == 0 {
		return 0, nil
	}
	defer func() { _ = windows.CloseHandle(f.job) }()
	return 0, windows.TerminateJobObject(f.job, 1)
}

func killGroup(leader *os.Process) error { return leader.Kill() }
