package plan

// Find gives the task with this id, or nil.
func (p *Plan) Find(id TaskID) *Task {
	if i, ok := p.Index[id]; ok {
		return &p.Tasks[i]
	}
	return nil
}
