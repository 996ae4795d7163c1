package plan

import "slices"

// Components gives each node a number, which two nodes share exactly when each waits for the other, directly or not.
// It is Kosaraju's algorithm.
func (g *Graph) Components() []int {
	var finished []Node
	visited := make([]bool, len(g.Deps))
	var visit func(Node)
	visit = func(n Node) {
		if visited[n] {
			return
		}
		visited[n] = true
		for _, dep := range g.Deps[n] {
			visit(dep)
		}
		finished = append(finished, n)
	}
	for n := range g.Deps {
		visit(Node(n))
	}

	component := make([]int, len(g.Deps))
	var assign func(Node, int)
	assign = func(n Node, number int) {
		if component[n] != 0 {
			return
		}
		component[n] = number
		for _, dependent := range g.Dependents[n] {
			assign(dependent, number)
		}
	}
	for i, n := range slices.Backward(finished) {
		assign(n, i+1)
	}
	return component
}
