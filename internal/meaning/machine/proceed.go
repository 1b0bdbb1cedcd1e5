package machine

// Proceed takes steps of an atomic sequence or a d_step for as long as it is plain that there is
// only one, and appends them. It stops after a failure. Only its first carefree steps may lead
// back to an earlier location, so it never goes round a loop for long.
func (r *Runner) Proceed(steps []Step, carefree int) ([]Step, Failure) {
	t := r.turn()
	if t.kind != inAtomic && t.kind != inDStep || !r.compiled() {
		return steps, Failure{}
	}
	r.enter(t.pid)
	r.timeout = t.timeout
	for at := r.siteOf(r.process); r.failure.Fault == NoFault; carefree-- {
		c := r.onlyEdge(at)
		if c == nil || carefree <= 0 && c.to <= r.state[r.process.Base] {
			return steps, Failure{}
		}
		steps = append(steps, Step{})
		s := &steps[len(steps)-1]
		s.Sure, s.Timeout, s.Pid, s.Place, s.Edge = true, r.timeout, t.pid, noPlace, c.edge
		if r.runCompiled(c, noPlace); c.next == atRest {
			break
		}
		if c.after == nil {
			c.after = r.siteOf(r.process)
		}
		at, r.timeout = c.after, r.timeout && c.next == inDStep
	}
	return steps, r.failure
}

// onlyEdge returns the one edge that can be taken, or nil if it takes more than guards to tell.
func (r *Runner) onlyEdge(s *site) (only *compiledEdge) {
	if !s.guarded {
		return nil
	}
	for i := range s.edges {
		c := &s.edges[i]
		if only != nil && c.lastResort || !r.within(&c.first) || c.rest != nil && c.rest(r) == 0 {
			continue
		}
		if only != nil {
			return nil
		}
		only = c
	}
	if r.failure.Fault != NoFault {
		return nil
	}
	return only
}
