package runner

// A queue is a heap of steps, the one that heads the longest chain first.
type queue struct {
	steps, chain []int
}

func (q *queue) Len() int      { return len(q.steps) }
func (q *queue) Swap(i, j int) { q.steps[i], q.steps[j] = q.steps[j], q.steps[i] }

func (q *queue) Less(i, j int) bool {
	a, b := q.steps[i], q.steps[j]
	return q.chain[a] > q.chain[b] || q.chain[a] == q.chain[b] && a < b
}

func (q *queue) Push(step any) {
	if index, ok := step.(int); ok {
		q.steps = append(q.steps, index)
	}
}

func (q *queue) Pop() any {
	last := q.steps[len(q.steps)-1]
	q.steps = q.steps[:len(q.steps)-1]
	return last
}
