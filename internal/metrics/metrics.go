// Package metrics tells Prometheus and the console what a node is doing. No label holds the name of a
// user, a table or a function, so the series are few and tell nothing of any tenant.
package metrics

import (
	"context"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/function"
	"github.com/inari/inari/internal/session"
)

const maxScrapes = 4 // at once

// Sources are asked at each scrape, about this node alone.
type Sources struct {
	Sessions       func() session.Load
	Engines        func() []engine.Info
	Functions      func() function.Totals
	Nodes          func() (up, down int)
	Ready          func() bool
	HistoryDropped func() uint64
}

// Metrics is one node's registry.
type Metrics struct {
	registry   *prometheus.Registry
	statements *prometheus.CounterVec
	durations  *prometheus.HistogramVec
	rows       prometheus.Counter

	ended, failed, answerMicros atomic.Int64 // for the samples

	stop     context.CancelFunc
	sampling sync.WaitGroup
	mu       sync.Mutex
	samples  []Sample
}

// New returns metrics that count statements, and show the rest once Watch is called.
func New(version string) *Metrics {
	m := &Metrics{
		registry: prometheus.NewRegistry(),
		statements: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "statements_total", Help: "Statements that have ended.",
		}, []string{"protocol", "engine", "state"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "statement_answer_seconds", Help: "Time from a statement's arrival until its client could fetch, or hear of its failure.",
			Buckets: []float64{.001, .005, .025, .1, .25, 1, 2.5, 10, 60, 300, 1800},
		}, []string{"engine"}),
		rows: prometheus.NewCounter(prometheus.CounterOpts{Name: "statement_rows_total", Help: "Rows that statements returned or changed."}),
		stop: func() {},
	}
	build := prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version, "go": runtime.Version()},
	})
	build.Set(1)
	m.register(m.statements, m.durations, m.rows, build, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *Metrics) register(all ...prometheus.Collector) {
	prometheus.WrapRegistererWithPrefix("inari_", m.registry).MustRegister(all...)
}

// Watch adds the gauges, and takes samples until Close.
func (m *Metrics) Watch(from Sources) {
	m.register(gauges{from})
	ctx, stop := context.WithCancel(context.Background())
	m.stop, m.samples = stop, []Sample{m.take(from)}
	m.sampling.Go(func() { m.sample(ctx, from) })
}

// Close may be called twice.
func (m *Metrics) Close() {
	m.stop()
	m.sampling.Wait()
}

// Ended counts a statement.
func (m *Metrics) Ended(op session.OperationInfo) {
	on := "gateway"
	if op.Engine.Level != "" {
		on = engineNames[op.Engine.Type]
	}
	answered := op.Answered.Sub(op.Started)
	m.statements.WithLabelValues(op.Protocol, on, strings.ReplaceAll(op.State.String(), " ", "_")).Inc()
	m.durations.WithLabelValues(on).Observe(answered.Seconds())
	m.rows.Add(float64(op.Rows))
	m.answerMicros.Add(answered.Microseconds())
	m.ended.Add(1)
	if op.State == session.Failed || op.State == session.TimedOut {
		m.failed.Add(1)
	}
}

var engineNames = [...]string{engine.DuckDB: "duckdb", engine.Spark: "spark"}

// Handler serves the registry.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
}
