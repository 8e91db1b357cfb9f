package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/function"
)

// gauges collects what the parts count for themselves.
type gauges struct{ Sources }

func (g gauges) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(g, out) }

// Collect gives every series even at zero, so that a chart shows no gap.
func (g gauges) Collect(out chan<- prometheus.Metric) {
	series := func(kind prometheus.ValueType, name, help string, labels ...string) func(float64, ...string) {
		desc := prometheus.NewDesc(name, help, labels, nil)
		return func(v float64, values ...string) { out <- prometheus.MustNewConstMetric(desc, kind, v, values...) }
	}
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue

	load := g.Sessions()
	sessions := series(gauge, "sessions", "Open sessions.", "protocol")
	for _, protocol := range []string{"hive", "flight", "rest"} {
		sessions(float64(load.Sessions[protocol]), protocol)
	}
	series(gauge, "operations_running", "Statements and catalog calls that are at work.")(float64(load.Running))
	series(gauge, "spool_bytes", "Results held for clients to fetch.")(float64(load.SpooledBytes))

	counts, granted := map[[2]string]float64{}, int64(0)
	for _, e := range g.Engines() {
		counts[[2]string{engineNames[e.Key.Type], string(e.State)}]++
		granted += e.MemoryLimit
	}
	engines := series(gauge, "engines", "Engines on this node.", "engine", "state")
	for _, name := range engineNames {
		for _, state := range []engine.State{engine.Starting, engine.Spare, engine.Idle, engine.Waiting, engine.Busy, engine.Finishing} {
			engines(counts[[2]string{name, string(state)}], name, string(state))
		}
	}
	series(gauge, "engine_memory_granted_bytes", "The part of the memory budget that busy engines hold.")(float64(granted))

	totals := g.Functions()
	series(gauge, "functions", "Functions that workers or endpoints serve.")(float64(totals.Functions))
	series(gauge, "calls_queued", "Calls that wait here for a worker.")(float64(totals.Queued))
	series(gauge, "calls_unanswered", "Calls that are queued, running or passed on.")(float64(totals.Unanswered))
	calls := series(counter, "calls_total", "Calls that entered at this node and have ended.", "outcome")
	calls(float64(totals.Succeeded), "succeeded")
	calls(float64(totals.Failed), "failed")
	calls(float64(totals.Refused), "refused")
	buckets, within := map[float64]uint64{}, uint64(0)
	for i, bound := range function.LatencyBounds {
		within += totals.Latencies[i]
		buckets[bound.Seconds()] = within
	}
	latency := prometheus.NewDesc("call_seconds", "Time from a successful call's arrival to its result.", nil, nil)
	out <- prometheus.MustNewConstHistogram(latency, totals.Succeeded, totals.LatencySum.Seconds(), buckets)

	up, down := g.Nodes()
	nodes := series(gauge, "nodes", "Members of the ring, as this node sees them.", "state")
	nodes(float64(up), "up")
	nodes(float64(down), "down")
	series(gauge, "ready", "1 if this node takes new work.")(map[bool]float64{true: 1}[g.Ready()])
	series(counter, "history_dropped_total", "Statements that are missing from the history.")(float64(g.HistoryDropped()))
}
