//go:build unix

package role

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

func shell(command string) *exec.Cmd { return exec.Command("/bin/sh", "-c", command) }

// stayAwake keeps Ctrl-Z from stopping this process, since a family would run on
// unwatched. The signal is caught, for commands would inherit one that is ignored.
func stayAwake() { signal.Notify(make(chan os.Signal, 1), syscall.SIGTSTP) }

// family is a command and all that it starts, as a process group. The group's
// leader is a warden, which kills it when a pipe from this process closes. So
// the command dies with rv, even after kill -9.
type family struct {
	warden *exec.Cmd
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	warden := shell(`trap '' TERM; read line; kill -s KILL 0`)
	warden.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := warden.StdinPipe(); err != nil { // Wait closes it
		return nil, err
	}
	if err := warden.Start(); err != nil {
		return nil, err
	}
	f := &family{warden}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: warden.Process.Pid}
	if err := cmd.Start(); err != nil {
		f.kill()
		return nil, err
	}
	return f, nil
}

// terminate asks the processes to end, and says whether it could.
func (f *family) terminate() bool { return syscall.Kill(-f.warden.Process.Pid, syscall.SIGTERM) == nil }

// kill may be called once. Until the warden is waited for, no other group can have its number.
func (f *family) kill() {
	_ = syscall.Kill(-f.warden.Process.Pid, syscall.SIGKILL) // fails only if all have ended
	_ = f.warden.Wait()                                      // it was killed
}
