package machine

// SentTo returns the channel that a message was sent to, which in a tagged buffer is any that shares it.
func (r *Runner) SentTo(c *Channel, place int) *Channel {
	if !c.Tagged() {
		return c
	}
	return &r.channels[r.state[c.Cell(place)+c.tag]-1]
}

// ExtraFields returns the Options.Extra of the send that a message came from; 0 unless the machine is Stamped.
func (r *Runner) ExtraFields(c *Channel, place int) uint16 {
	if c.stamp < 0 {
		return 0
	}
	return uint16(r.state[c.StampSlot(place)] >> stampBits)
}
