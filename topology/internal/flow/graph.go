// Package flow is the machinery behind package topology: the graph, routing,
// and the counting that tells a task when a call's input is complete. It
// knows no transport. A [Host] carries messages between tasks, over channels
// in one process or as tuples on a Storm cluster.
package flow

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
)

// maxTasks bounds a stage's parallelism. Every task reports to every task of
// the next stage, so a call's fixed cost grows with the square of it.
const maxTasks = 1024

// The two stages that every graph has. No user's stage can take these names.
const (
	argsStage   = "inari.args"
	resultStage = "inari.result"
)

var stageName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// A Graph is an acyclic graph of stages. It never changes once sealed.
//
// It exports no field, because the public Topology is defined as a Graph.
type Graph struct {
	function string
	stages   []*Stage // every stage comes after those it reads
	edges    []*Edge
	faults   []error
	sealed   bool
}

// A Stage is one step of a graph.
type Stage struct {
	Graph *Graph
	ID    int // index in Graph.Stages
	Name  string
	Tasks int
	In    []*Edge
	Out   []*Edge

	batch bool // has a finish step
	sink  bool // may go unread
	open  func(*task) processor
}

// An Edge carries tuples of one type between two stages.
type Edge struct {
	ID       int // index in Graph.Edges
	From, To *Stage
	Tuple    reflect.Type // a message's Batch is a pointer to a slice of these

	reach reach
}

// reach says which tasks an edge can deliver one call's tuples to.
type reach int

const (
	anyTask reach = iota
	namedTask
	ownerTask
	firstTask
	noTask // the edge carries only reports
)

// NewGraph starts a graph and returns the stream of a call's argument.
func NewGraph(function string) (*Graph, Stream[string]) {
	g := &Graph{function: function}
	if function == "" {
		g.faults = append(g.faults, errors.New("the function needs a name"))
	}
	root := g.add(argsStage, 1)
	return g, define(root, func(t *task, out *Emitter[string]) processor {
		return &steps[string, string]{task: t, out: out, each: out.one}
	})
}

// Function returns the name that callers use.
func (g *Graph) Function() string { return g.function }

// Stages returns the stages, from the one that takes the argument to the one
// that gives the result.
func (g *Graph) Stages() []*Stage { return g.stages }

// Edges returns the edges.
func (g *Graph) Edges() []*Edge { return g.edges }

func (g *Graph) add(name string, tasks int) *Stage {
	s := &Stage{Graph: g, ID: len(g.stages), Name: name, Tasks: tasks}
	g.stages = append(g.stages, s)
	return s
}

func (g *Graph) connect(from, to *Stage, tuple reflect.Type, r reach) *Edge {
	e := &Edge{ID: len(g.edges), From: from, To: to, Tuple: tuple, reach: r}
	g.edges = append(g.edges, e)
	from.Out = append(from.Out, e)
	to.In = append(to.In, e)
	return e
}

func (s *Stage) fault(format string, args ...any) {
	s.Graph.faults = append(s.Graph.faults, fmt.Errorf("stage %q: %w", s.Name, fmt.Errorf(format, args...)))
}

// Seal makes result the graph's answer and reports every wiring fault.
func (g *Graph) Seal(result Stream[string]) error {
	defer func() { g.sealed = true }()
	if result.stage == nil || result.stage.Graph != g {
		return errors.Join(append(g.faults, errors.New("the result does not come from this topology's argument"))...)
	}
	if s := result.stage; s.batch && s.width() > 1 {
		s.fault("it gives the result, but would finish on each of its %d tasks; group its input with ByCall or Global", s.Tasks)
	}
	last := g.add(resultStage, 1)
	last.open = func(t *task) processor { return &answer{task: t} }
	Global(result).wire(last)

	for i, s := range g.stages[1:last.ID] {
		s.check(g.stages[:i+1])
		if len(s.Out) == 0 && s.sink {
			// The answer waits for this stage, so that its failure is the call's.
			g.connect(s, last, reflect.TypeFor[struct{}](), noTask)
		}
	}
	g.stages[0].checkDirect()
	return errors.Join(g.faults...)
}

func (s *Stage) check(earlier []*Stage) {
	if !stageName.MatchString(s.Name) {
		s.fault("a name is 1 to 64 letters, digits, - or _, and starts with a letter or digit")
	} else if slices.ContainsFunc(earlier, func(o *Stage) bool { return o.Name == s.Name }) {
		s.fault("another stage has the same name")
	}
	if s.Tasks < 1 || s.Tasks > maxTasks {
		s.fault("it has %d tasks; want 1 to %d", s.Tasks, maxTasks)
	}
	if len(s.Out) == 0 && !s.sink {
		s.fault("nothing reads its output; a stage that runs only for its effects emits struct{}")
	}
	s.checkDirect()
}

// checkDirect keeps a stage's output either wholly direct or not at all, so
// that no emit can pass a reader by unnoticed.
func (s *Stage) checkDirect() {
	direct := slices.IndexFunc(s.Out, func(e *Edge) bool { return e.reach == namedTask })
	other := slices.IndexFunc(s.Out, func(e *Edge) bool { return e.reach != namedTask })
	switch {
	case direct >= 0 && s.ID == 0:
		s.Out[direct].To.fault("it reads the argument with Direct, but no stage names a task for it")
	case direct >= 0 && other >= 0:
		s.fault("%q reads it with Direct and %q without; use Direct for all readers or for none", s.Out[direct].To.Name, s.Out[other].To.Name)
	}
}

func (s *Stage) readsOnly(r reach) bool {
	return !slices.ContainsFunc(s.In, func(e *Edge) bool { return e.reach != r })
}

// width returns how many of the stage's tasks take part in each call.
func (s *Stage) width() int {
	if s.readsOnly(ownerTask) || s.readsOnly(firstTask) {
		return 1
	}
	return s.Tasks
}

// Span returns the tasks, from first up to end, that take part in a call:
// all of them, unless the groupings lead every tuple to the same one.
func (s *Stage) Span(call uint64) (first, end int) {
	if s.readsOnly(ownerTask) {
		first = owner(call, s.Tasks)
	}
	return first, first + s.width()
}

func owner(call uint64, tasks int) int { return int(call % uint64(tasks)) }
