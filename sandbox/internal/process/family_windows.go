package process

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// family is a command and all that it starts: a job object, which Windows empties even if nuhuh is killed.
type family struct {
	cmd *exec.Cmd
	job windows.Handle
}

func start(command Command, output *os.File) (*family, error) {
	program, err := find(command, parseExtensions(Getenv(command.Env, "PATHEXT")))
	if err != nil {
		return nil, err
	}
	line, err := batchLine(program, command.Args[1:])
	if err != nil {
		return nil, err
	}
	if line != "" {
		system, err := windows.GetSystemDirectory()
		if err != nil {
			return nil, err
		}
		program = filepath.Join(system, "cmd.exe")
	}
	job, err := newJob()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{
		Path: program, Args: append([]string{program}, command.Args[1:]...),
		Dir: command.Dir, Env: command.Env, Stdout: output, Stderr: output,
		// Suspended, so that it starts nothing before it is in the job.
		SysProcAttr: &syscall.SysProcAttr{CmdLine: line, CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP},
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	if err := enrol(job, uint32(cmd.Process.Pid)); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	return &family{cmd, job}, nil
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(job))
	}
	return job, nil
}

// enrol puts a suspended process in the job and lets it run.
func enrol(job windows.Handle, pid uint32) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process)
	if err := windows.AssignProcessToJobObject(job, process); err != nil {
		return err
	}
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(threads)
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(threads, &entry); err == nil; err = windows.Thread32Next(threads, &entry) {
		if entry.OwnerProcessID != pid {
			continue
		}
		thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
		if err != nil {
			return err
		}
		_, err = windows.ResumeThread(thread)
		return errors.Join(err, windows.CloseHandle(thread))
	}
	return err
}

func (f *family) kill() { _ = windows.TerminateJobObject(f.job, 1) }

// release ends what the command left running.
func (f *family) release() { _ = windows.CloseHandle(f.job) }

// pipeRest is the pipe itself: it takes no deadline here, and no writer outlives the job.
type pipeRest struct{ *os.File }

// FreeBytes returns the room left on dir's disk, or -1.
func FreeBytes(dir string) int64 {
	name, err := windows.UTF16PtrFromString(dir)
	var free uint64
	if err != nil || windows.GetDiskFreeSpaceEx(name, &free, nil, nil) != nil {
		return -1
	}
	return int64(free)
}

// Detached returns the attributes of a process that outlives this one and its console.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
