package scriptedmodel

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// Isolate calls run in a network namespace that has only loopback, where the
// process may make one. It holds for the sockets that run itself opens and the
// programs that it starts, not for those of other goroutines.
func Isolate(run func(isolated bool)) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		// A namespace belongs to a thread. Never unlocked, this one ends with the goroutine.
		runtime.LockOSThread()
		isolated := unix.Unshare(unix.CLONE_NEWNET) == nil
		if isolated {
			_ = raiseLoopback() // If this fails, so does run's first connection, and says why.
		}
		run(isolated)
	}()
	<-done
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
