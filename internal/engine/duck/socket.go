package duck

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"
)

// socketPair returns two ends that Go's poller can wait on.
func socketPair() (ours, theirs *os.File, err error) {
	// The lock keeps a launch from inheriting the pair; macOS has no SOCK_CLOEXEC.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	_ = syscall.SetNonblock(fds[0], true) // it fails only on a bad descriptor
	// With room for a few batches, the engine computes on while the gateway waits for a core. The system may allow less.
	_ = syscall.SetsockoptInt(fds[1], syscall.SOL_SOCKET, syscall.SO_SNDBUF, batchBytes)
	return os.NewFile(uintptr(fds[0]), "engine"), os.NewFile(uintptr(fds[1]), "gateway"), nil
}

// callSocket returns the pair over which calls are passed.
func callSocket() (ours *net.UnixConn, theirs *os.File, err error) {
	file, theirs, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		theirs.Close()
		return nil, nil, err
	}
	return conn.(*net.UnixConn), theirs, nil
}

func passCall(socket *net.UnixConn, call *os.File, patience time.Duration) error {
	if err := socket.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	_, _, err := socket.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(call.Fd())), nil)
	return err
}

func acceptCall(socket *net.UnixConn) (*os.File, error) {
	control := make([]byte, syscall.CmsgSpace(4))
	n, controlBytes, _, _, err := socket.ReadMsgUnix(make([]byte, 1), control)
	if n == 0 && err == nil {
		err = io.EOF
	}
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:controlBytes])
	if err != nil || len(messages) != 1 {
		return nil, errors.New("it came without its socket: there may be too many open files")
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	_ = syscall.SetNonblock(fds[0], true) // it fails only on a bad descriptor
	return os.NewFile(uintptr(fds[0]), "call"), nil
}
