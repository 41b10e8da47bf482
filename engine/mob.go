package engine

import gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"

// standing returns how many of a mob's members are not down. It is 0 for any other character (Q2).
func (c *character) standing() int32 { return c.Members - c.Play.Fallen }

// numbersShifts returns the shifts that a mob gets for its numbers, which are divided evenly among
// its targets.
func (c *character) numbersShifts(targets int) int32 {
	const membersPerShift, mostShifts = 3, 2
	return min(c.standing()/int32(max(targets, 1))/membersPerShift, mostShifts)
}

// fell takes down up to n of a mob's members, and records the result in the harm's event.
func (c *character) fell(n int32, harmed *gamev1.Harmed) {
	harmed.Felled = min(n, c.standing())
	c.Play.Fallen += harmed.Felled
	harmed.Standing = c.standing()
	c.settleFallen()
}

// settleFallen caps the fallen at the number of members, and defeats a mob with none standing. It
// never ends a defeat.
func (c *character) settleFallen() {
	c.Play.Fallen = min(c.Play.Fallen, c.Members)
	if c.Members > 0 && c.standing() == 0 {
		c.Play.Defeated = true
	}
}
