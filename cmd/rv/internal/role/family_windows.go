package role

import (
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

func shell(command string) *exec.Cmd {
	cmd := exec.Command("cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + command + `"`}
	return cmd
}

// stayAwake has nothing to do, since no key stops a process here.
func stayAwake() {}

// family is a command and all that it starts, as a job that Windows ends when
// its handle closes. So the command dies with rv.
type family struct {
	job windows.Handle
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	f := &family{job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		if lost := cmd.Process.WithHandle(func(process uintptr) { err = windows.AssignProcessToJobObject(job, windows.Handle(process)) }); lost != nil {
			err = lost
		}
		if err != nil {
			_ = cmd.Process.Kill() // it must not run unwatched
		}
	}
	if err != nil {
		f.kill()
		return nil, err
	}
	return f, nil
}

// terminate says that there is no gentle way here.
func (f *family) terminate() bool { return false }

func (f *family) kill() { _ = windows.CloseHandle(f.job) }
