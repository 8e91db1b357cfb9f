// Package duck runs DuckDB engines. Each is this program, started again in a sandbox.
//
// The gateway writes a spec to the engine's standard input and keeps that open: the
// engine ends when it closes. The engine answers with a greeting on its standard
// output, then takes calls on one end of a unix socket pair, which has no name and so
// no other client. A call is a socket of its own, passed over that one. It carries one
// frame to the engine and several back. The kernel gives it back-pressure, and closing
// it cancels the call. Flight SQL would do the same at five more copies of every row.
// A call that ends well leaves its socket to the next.
//
// Both ends are always the same build, so none of this is versioned.
package duck

import (
	"encoding/binary"
	"fmt"
	"io"
	"time"
)

// A frame is its kind, the length of its body, and the body.
type frameKind byte

const (
	runFrame     frameKind = iota // asks for the result of the statement in its body
	fewRowsFrame                  // is runFrame for a result that need not be streamed
	limitFrame                    // sets the memory limit, to its body in decimal

	arrowFrame    // has no body: a message of an Arrow IPC stream follows it
	progressFrame // says that the engine is alive, and the fraction done in decimal, if known
	doneFrame     // ends a call well

	// These end a call with a message.
	duckDBErrorFrame
	pastLimitFrame
)

const frameHeaderBytes = 5

func appendFrame(dst []byte, kind frameKind, body string) []byte {
	return append(binary.BigEndian.AppendUint32(append(dst, byte(kind)), uint32(len(body))), body...)
}

func readFrame(r io.Reader, maxBody uint32) (kind frameKind, body string, err error) {
	var header [frameHeaderBytes]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, "", err
	}
	length := binary.BigEndian.Uint32(header[1:])
	if length > maxBody {
		return 0, "", fmt.Errorf("a frame of %d bytes", length)
	}
	text := make([]byte, length)
	_, err = io.ReadFull(r, text)
	return frameKind(header[0]), string(text), err
}

const (
	// engineMark is the variable, set in an engine's environment, that Main looks for.
	engineMark = "INARI_ENGINE"
	// socketFD is where an engine finds its end of the socket pair.
	socketFD = 3

	// maxRowBytes bounds one row of a result, which the gateway has to hold whole.
	maxRowBytes = 64 << 20
	// maxMessageBytes leaves room for Arrow's padding and framing.
	maxMessageBytes = 2 * maxRowBytes
	// maxErrorBytes bounds a message, which may quote a value of any size.
	maxErrorBytes = 8 << 10
	// socketBytes is the most that is written at once. Each write wakes the other process.
	socketBytes = 256 << 10

	// pulse is how often a call gets a progress frame, and the longest that rows wait for company.
	pulse = 100 * time.Millisecond
	// defaultSilenceLimit is how long a call may hear nothing before the engine counts as dead.
	defaultSilenceLimit = time.Minute
	// defaultCancelGrace is how long a statement may ignore its cancellation. DuckDB looks
	// for one between vectors, and a single function call can run for hours.
	defaultCancelGrace = 20 * time.Second
)

// spec tells an engine what it may touch.
type spec struct {
	ReadDirs    []string
	WriteDirs   []string
	TempDir     string
	MaxTemp     int64
	CancelGrace time.Duration
}

// greeting says that an engine is ready.
type greeting struct {
	Warning string // what its sandbox lacks
}
