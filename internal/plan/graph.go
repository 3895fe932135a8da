package plan

import (
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// graph is the order among a plan's steps, which it knows by their places. It passes over unknown IDs.
type graph struct {
	after [][]int
	// follows[i][j] means that step i comes after step j, directly or through others.
	follows [][]bool
}

func newGraph(steps []api.StepSpec) graph {
	places := map[string]int{}
	for i, step := range slices.Backward(steps) {
		places[step.ID] = i
	}
	g := graph{after: make([][]int, len(steps)), follows: make([][]bool, len(steps))}
	for i, step := range steps {
		for _, id := range step.After {
			if j, known := places[id]; known && !slices.Contains(g.after[i], j) {
				g.after[i] = append(g.after[i], j)
			}
		}
	}
	for i := range steps {
		g.follows[i] = make([]bool, len(steps))
		g.mark(g.follows[i], i)
	}
	return g
}

func (g graph) mark(earlier []bool, i int) {
	for _, j := range g.after[i] {
		if !earlier[j] {
			earlier[j] = true
			g.mark(earlier, j)
		}
	}
}

// beside reports whether two steps may run at the same time.
func (g graph) beside(i, j int) bool { return i != j && !g.follows[i][j] && !g.follows[j][i] }

// cycles returns each group of steps that wait for one another.
func (g graph) cycles() (groups [][]int) {
	grouped := make([]bool, len(g.after))
	for i := range g.after {
		if !g.follows[i][i] || grouped[i] {
			continue
		}
		var group []int
		for j := range g.after {
			if g.follows[i][j] && g.follows[j][i] {
				group, grouped[j] = append(group, j), true
			}
		}
		groups = append(groups, group)
	}
	return groups
}
