package main

import (
	"errors"
	"fmt"
	"html"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// publish rewrites a suite's part of a page, its rows of the table of targets, and the chart of that table.
// The page holds the other suites' figures, so any may be run alone.
func publish(path, suite, machine string, r *report) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	page := string(content)
	table := "| Work | Beside | Target | Measured | Holds |\n| --- | --- | --- | --- | --- |\n"
	var bars []bar
	for _, t := range targets {
		head := fmt.Sprintf("| %s | %s | ", t.work, t.peer)
		lead := leadOnPage(page, head)
		if t.suite == suite {
			i := slices.IndexFunc(r.figures, func(f figure) bool { return strings.HasPrefix(f.name, t.figure) })
			if i < 0 {
				return fmt.Errorf("the suite %s has no figure %q", suite, t.figure)
			}
			lead = leadOf(r.figures[i].unit, r.samples[cell{r.figures[i], inari}], r.samples[cell{r.figures[i], t.peer}])
		}
		if lead > 0 {
			b := bar{t, lead}
			table += fmt.Sprintf("%s%s | %s | %s |\n", head, spellLead(t.lead), spellLead(lead), map[bool]string{true: "yes", false: "**no**"}[b.holds()])
			bars = append(bars, b)
		}
	}
	for name, text := range map[string]string{"targets": table, suite: r.markdown() + "- The machine: " + machine + "\n"} {
		part := regexp.MustCompile(`(?s)<!-- ` + name + ` -->\n.*?<!-- end -->`)
		if !part.MatchString(page) {
			return fmt.Errorf("%s has no <!-- %s --> before an <!-- end -->", path, name)
		}
		page = part.ReplaceAllLiteralString(page, "<!-- "+name+" -->\n"+text+"<!-- end -->")
	}
	return errors.Join(os.WriteFile(path, []byte(page), 0o644), os.WriteFile(strings.TrimSuffix(path, ".md")+".svg", []byte(chart(bars)), 0o644))
}

// leadOnPage gives 0 for a target that has not been measured.
func leadOnPage(page, head string) float64 {
	m := regexp.MustCompile(regexp.QuoteMeta(head) + `[^|]+\| ([\d.]+)x (better|worse)`).FindStringSubmatch(page)
	if m == nil {
		return 0
	}
	lead, _ := strconv.ParseFloat(m[1], 64)
	if m[2] == "worse" {
		return 1 / lead
	}
	return lead
}

type bar struct {
	target
	measured float64
}

func (b bar) holds() bool { return b.measured >= b.lead || spellLead(b.measured) == spellLead(b.lead) }

// chart draws each lead on a logarithmic scale, with a tick at its target.
func chart(bars []bar) string {
	const width, row, top, even, decade = 900, 22, 34, 500, 85
	x := func(lead float64) float64 { return even + decade*math.Log10(lead) }
	height := top + row*len(bars) + 8
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12" fill="#1e2024">`+"\n", width, height)
	fmt.Fprintf(&svg, `<rect width="%d" height="%d" fill="#fff"/><text x="8" y="20" font-weight="bold">Inari's lead; the tick is the target</text>`+"\n", width, height)
	for _, lead := range []float64{0.1, 1, 10, 100, 1000} {
		fmt.Fprintf(&svg, `<path d="M%.0f %dV%d" stroke="#ddd"/><text x="%.0f" y="20" text-anchor="middle" fill="#666">%gx</text>`+"\n", x(lead), top-6, height, x(lead), lead)
	}
	for i, b := range bars {
		y, colour := top+row*i, map[bool]string{true: "#2f9e6e", false: "#e8552d"}[b.holds()]
		fmt.Fprintf(&svg, `<text x="8" y="%d">%s <tspan fill="#666">beside %s</tspan></text>`, y+12, html.EscapeString(b.work), html.EscapeString(b.peer))
		fmt.Fprintf(&svg, `<path d="M%d %dH%.1f" stroke="%s" stroke-width="13"/><path d="M%.1f %dv19" stroke="#1e2024" stroke-width="2"/>`, even, y+8, x(b.measured), colour, x(b.lead), y-1)
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d">%s</text>`+"\n", x(max(1, b.measured, b.lead))+8, y+12, spellLead(b.measured))
	}
	return svg.String() + "</svg>\n"
}
