package session

import (
	"strings"
	"sync"
)

const (
	maxLogLines     = 200
	maxLogLineBytes = 2000
)

// operationLog keeps an operation's latest lines for its client.
type operationLog struct {
	mu    sync.Mutex
	lines []string
	next  int // the first line that the client has not had
}

func (l *operationLog) add(line string) {
	line = clip(line, maxLogLineBytes)
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.lines) == maxLogLines {
		l.lines, l.next = l.lines[1:], max(0, l.next-1)
	}
	l.lines = append(l.lines, "INFO  : "+line)
}

func (l *operationLog) read(fromStart bool, limit int64) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if fromStart {
		l.next = 0
	}
	start := l.next
	l.next += int(max(0, min(limit, int64(len(l.lines)-start))))
	return l.lines[start:l.next:l.next]
}

func clip(text string, most int) string {
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "..."
	}
	return text
}
