package metrics

import (
	"context"
	"slices"
	"time"

	"github.com/inari/inari/internal/engine"
)

const (
	sampleEvery = 2 * time.Second
	keptSamples = 150
)

// Sample is a node at one moment. The fields that end in Total count from its start.
type Sample struct {
	Time              int64 `json:"time"` // in milliseconds
	Sessions          int   `json:"sessions"`
	Running           int   `json:"running"`
	Engines           int   `json:"engines"` // without the spares
	BusyEngines       int   `json:"busyEngines"`
	QueuedCalls       int   `json:"queuedCalls"`
	StatementsTotal   int64 `json:"statementsTotal"`
	FailuresTotal     int64 `json:"failuresTotal"`
	AnswerMicrosTotal int64 `json:"answerMicrosTotal"`
	CallsTotal        int64 `json:"callsTotal"`
	CallFailuresTotal int64 `json:"callFailuresTotal"`
}

// Samples returns the last five minutes, oldest first.
func (m *Metrics) Samples() []Sample {
	m.mu.Lock()
	defer m.mu.Unlock()
	return append([]Sample{}, m.samples...)
}

func (m *Metrics) sample(ctx context.Context, from Sources) {
	tick := time.NewTicker(sampleEvery)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			s := m.take(from)
			m.mu.Lock()
			m.samples = append(slices.Delete(m.samples, 0, len(m.samples)/keptSamples), s)
			m.mu.Unlock()
		case <-ctx.Done():
			return
		}
	}
}

func (m *Metrics) take(from Sources) Sample {
	load, calls := from.Sessions(), from.Functions()
	s := Sample{
		Time: time.Now().UnixMilli(), Sessions: load.AllSessions(), Running: load.Running, QueuedCalls: calls.Queued,
		StatementsTotal: m.ended.Load(), FailuresTotal: m.failed.Load(), AnswerMicrosTotal: m.answerMicros.Load(),
		CallsTotal: int64(calls.Succeeded + calls.Failed + calls.Refused), CallFailuresTotal: int64(calls.Failed + calls.Refused),
	}
	for _, e := range from.Engines() {
		if e.Key != (engine.Key{}) {
			s.Engines++
		}
		if e.State == engine.Busy {
			s.BusyEngines++
		}
	}
	return s
}
