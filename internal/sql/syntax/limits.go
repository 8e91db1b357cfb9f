package syntax

import "github.com/inari/inari/internal/sql/sqlerr"

const (
	// MaxStatementBytes is the length of the longest text that Parse reads.
	MaxStatementBytes = 4 << 20
	// maxDepth bounds the depth of every tree that Parse returns, so that
	// later passes may recurse over it.
	maxDepth = 1000

	maxTokens = 1_000_000
	// maxNodes counts a node each time it is reached, since LIKE ANY shares its operand.
	maxNodes         = 2 * maxTokens
	maxGroupingSets  = 4096
	maxGroupingCells = 1_000_000
)

// descend and ascend bracket each rule that can reach itself.
func (p *parser) descend() {
	if p.nesting++; p.nesting > maxDepth {
		p.tooDeep()
	}
}

func (p *parser) ascend() { p.nesting-- }

func (p *parser) tooDeep() {
	p.stop(sqlerr.LimitExceeded.New("The statement is nested more than %d deep. Each link in a chain of operators, joins or UNIONs counts as a level.", maxDepth))
}

// checkSize catches what descend cannot: chains, which are read in a loop but make a deep tree.
func (p *parser) checkSize(q *Query) {
	nodes := 0
	var measure func(parent any, depth int)
	measure = func(parent any, depth int) {
		if depth > maxDepth {
			p.tooDeep()
		}
		if nodes++; nodes > maxNodes {
			p.stop(sqlerr.LimitExceeded.New("The statement expands to more than %d terms.", maxNodes))
		}
		Inspect(parent, func(node any) bool {
			if node != parent && p.err == nil {
				measure(node, depth+1)
			}
			return node == parent && p.err == nil
		})
	}
	measure(q, 1)
}
