package githubstub

import (
	"encoding/json"

	"pawl/internal/testkit/must"
)

// saved is what the stand-in knows beside its repository, with the numbers and times that it has given out.
type saved struct {
	Clock int
	Pulls []savedPull
}

type savedPull struct {
	Pull
	Updated  int
	ClosedAt string
	Remarks  []savedRemark
}

type savedRemark struct {
	Remark
	ID     int
	Commit string
}

// Save gives the pull requests and their remarks as JSON, for Load.
func (s *Server) Save() []byte {
	defer s.lock()()
	state := saved{Clock: s.clock}
	for _, p := range s.pulls {
		pull := savedPull{Pull: *p, Updated: p.updated, ClosedAt: p.closedAt}
		for _, remark := range p.Remarks {
			pull.Remarks = append(pull.Remarks, savedRemark{Remark: remark, ID: remark.id, Commit: remark.commit})
		}
		state.Pulls = append(state.Pulls, pull)
	}
	return append(must.Get(json.MarshalIndent(state, "", "  ")), '\n')
}

// Load gives a new stand-in the pull requests that another one saved.
func (s *Server) Load(data []byte) {
	defer s.lock()()
	var state saved
	must.Succeed(s.t, json.Unmarshal(data, &state))
	s.clock = state.Clock
	for _, pull := range state.Pulls {
		p := pull.Pull
		p.updated, p.closedAt = pull.Updated, pull.ClosedAt
		for _, remark := range pull.Remarks {
			remark.id, remark.commit = remark.ID, remark.Commit
			p.Remarks = append(p.Remarks, remark.Remark)
		}
		s.pulls = append(s.pulls, &p)
	}
}
