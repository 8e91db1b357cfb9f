package peers

import "syscall"

// ownSession starts a peer as the testbed does a gateway: where Linux schedules by session
// (autogroup), that moves a call's latency by a fifth. It also ends the peer with its parent,
// which a test's timeout gives no chance to clean up.
func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}
