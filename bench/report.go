package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// inari is the system that every other is compared with. A name that starts with
// it, such as "Inari, Go client", is a variant: it gets a column but no ratio.
const inari = "Inari"

// figure is a row of a suite's table.
type figure struct {
	name string
	unit unit
}

type unit int

const (
	seconds unit = iota
	bytesHeld
	times     // a multiple of something that the figure names
	perSecond // the only unit of which more is better
)

func (u unit) format(v float64) string {
	switch {
	case u == perSecond:
		return threeDigits(v) + "/s"
	case u == times:
		return threeDigits(v) + "x"
	case u == bytesHeld:
		return threeDigits(v/1e6) + " MB"
	case v >= 1:
		return threeDigits(v) + " s"
	case v >= 1e-3:
		return threeDigits(v*1e3) + " ms"
	}
	return threeDigits(v*1e6) + " µs"
}

func threeDigits(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// report is a table of figures by system, both in the order of their first sample.
type report struct {
	figures []figure
	systems []string
	samples map[cell][]float64
	notes   []string
}

type cell struct {
	figure figure
	system string
}

// record adds samples to a cell.
func (r *report) record(f figure, system string, samples ...float64) {
	if !slices.Contains(r.figures, f) {
		r.figures = append(r.figures, f)
	}
	if !slices.Contains(r.systems, system) {
		r.systems = append(r.systems, system)
	}
	if r.samples == nil {
		r.samples = map[cell][]float64{}
	}
	r.samples[cell{f, system}] = append(r.samples[cell{f, system}], samples...)
}

// note adds a line below the table, to say what was measured and how.
func (r *report) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *report) markdown() string {
	peers := slices.DeleteFunc(slices.Clone(r.systems), func(s string) bool { return strings.HasPrefix(s, inari) })
	header := append([]string{"Figure"}, r.systems...)
	for _, peer := range peers {
		header = append(header, "Against "+peer)
	}
	rows := [][]string{header, slices.Repeat([]string{"---"}, len(header))}
	for _, f := range r.figures {
		row := []string{f.name}
		for _, system := range r.systems {
			row = append(row, summary(f.unit, r.samples[cell{f, system}]))
		}
		for _, peer := range peers {
			row = append(row, ratio(f.unit, r.samples[cell{f, inari}], r.samples[cell{f, peer}]))
		}
		rows = append(rows, row)
	}
	var out strings.Builder
	for _, row := range rows {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(row, " | "))
	}
	if len(r.notes) > 0 {
		fmt.Fprintf(&out, "\n- %s\n", strings.Join(r.notes, "\n- "))
	}
	return out.String()
}

func summary(u unit, samples []float64) string {
	switch len(samples) {
	case 0:
		return ""
	case 1:
		return u.format(samples[0]) + " (n=1)"
	}
	return fmt.Sprintf("%s (%s to %s, n=%d)", u.format(median(samples)), u.format(slices.Min(samples)), u.format(slices.Max(samples)), len(samples))
}

func ratio(u unit, ours, theirs []float64) string {
	if len(ours) == 0 || len(theirs) == 0 {
		return ""
	}
	return spellLead(leadOf(u, ours, theirs))
}

// leadOf is how many times better ours is.
func leadOf(u unit, ours, theirs []float64) float64 {
	if u == perSecond {
		return median(ours) / median(theirs)
	}
	return median(theirs) / median(ours)
}

func spellLead(lead float64) string {
	switch {
	case lead == 0 || math.IsInf(lead, 0) || math.IsNaN(lead):
		return "too small to compare"
	case lead < 1:
		return threeDigits(1/lead) + "x worse"
	}
	return threeDigits(lead) + "x better"
}

func median(samples []float64) float64 { return quantile(samples, 0.5) }

// quantile interpolates between the two nearest samples, of which there must be some.
func quantile(samples []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	at := q * float64(len(sorted)-1)
	low, high := sorted[int(at)], sorted[int(math.Ceil(at))]
	return low + (high-low)*(at-math.Floor(at))
}
