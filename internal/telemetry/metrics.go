// Package telemetry is Bide's Prometheus metrics and OpenTelemetry traces. No label holds an id or a URL.
package telemetry

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/bide-dev/bide/internal/core"
)

// Metrics is one process's.
type Metrics struct {
	registry *prometheus.Registry

	requests         *prometheus.HistogramVec
	requestsByAnswer sync.Map
	attempts         []prometheus.Counter
	failed           prometheus.Counter
	lateness         prometheus.Histogram
	commit           prometheus.Histogram
	batch            prometheus.Histogram
}

// Gauges is what only the store can tell. It is the same on every node.
type Gauges struct {
	Due, Dispatching int
	OldestDue        time.Duration
}

// NewMetrics registers the metrics. Each scrape calls measure.
func NewMetrics(measure func() (Gauges, error)) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), gauges(measure))
	with := promauto.With(registry)
	seconds := []float64{.001, .002, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 60, 600}
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return with.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
	}
	m := &Metrics{
		registry: registry,
		requests: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "bide_request_seconds", Help: "Time to answer an API request.", Buckets: seconds,
		}, []string{"operation", "status"}),
		failed:   with.NewCounter(prometheus.CounterOpts{Name: "bide_occurrences_failed_total", Help: "Occurrences that ran out of attempts, or were refused for good."}),
		lateness: histogram("bide_lateness_seconds", "From plannedFor to the start of the first attempt.", seconds),
		commit:   histogram("bide_commit_seconds", "Time to make a write durable, its wait included.", seconds),
		batch:    histogram("bide_commit_batch_size", "Occurrences changed by one write.", prometheus.ExponentialBuckets(1, 2, 11)),
	}
	attempts := with.NewCounterVec(prometheus.CounterOpts{Name: "bide_attempts_total", Help: "Recorded attempts."}, []string{"outcome"})
	for _, outcome := range core.OutcomeNames {
		m.attempts = append(m.attempts, attempts.WithLabelValues(outcome))
	}
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Request counts an answered request.
func (m *Metrics) Request(operation string, status int, took time.Duration) {
	type answer struct {
		operation string
		status    int
	}
	observer, ok := m.requestsByAnswer.Load(answer{operation, status})
	if !ok {
		observer, _ = m.requestsByAnswer.LoadOrStore(answer{operation, status}, m.requests.WithLabelValues(operation, strconv.Itoa(status)))
	}
	observer.(prometheus.Observer).Observe(took.Seconds())
}

// Commit counts a write.
func (m *Metrics) Commit(took time.Duration, changes *core.Changes) {
	if len(changes.Occurrences) == 0 {
		return
	}
	m.commit.Observe(took.Seconds())
	m.batch.Observe(float64(len(changes.Occurrences)))
	for _, a := range changes.Attempts {
		m.attempts[a.Outcome].Inc()
		if a.Lateness >= 0 {
			m.lateness.Observe(float64(a.Lateness) / 1000)
		}
	}
	for _, event := range changes.Events {
		if event.Type == core.OccurrenceFailed {
			m.failed.Inc()
		}
	}
}

type gauges func() (Gauges, error)

var (
	storeUp     = prometheus.NewDesc("bide_store_up", "1 if the store could be read.", nil, nil)
	backlog     = prometheus.NewDesc("bide_backlog", "Occurrences whose time has come and that wait, counted up to 100,000.", nil, nil)
	oldestDue   = prometheus.NewDesc("bide_oldest_due_seconds", "How long the oldest of them has waited.", nil, nil)
	dispatching = prometheus.NewDesc("bide_dispatching", "Attempts in flight or awaiting an acknowledgement.", nil, nil)
)

func (gauges) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{storeUp, backlog, oldestDue, dispatching} {
		out <- desc
	}
}

func (measure gauges) Collect(out chan<- prometheus.Metric) {
	values := map[*prometheus.Desc]float64{storeUp: 0}
	if g, err := measure(); err == nil {
		values = map[*prometheus.Desc]float64{storeUp: 1, backlog: float64(g.Due), oldestDue: g.OldestDue.Seconds(), dispatching: float64(g.Dispatching)}
	}
	for desc, value := range values {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value)
	}
}
