package engine

import (
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

// runEvents ends the round: automatic counters gain 1, and then each world event
// whose trigger has come fires (G6).
func (g *game) runEvents() error {
	g.beginPhase(eventsPhase)
	for i, counter := range g.scene.Counters {
		if counter.Automatic && counter.Filled < counter.Size {
			g.moveCounter(i, 1)
		}
	}
	if err := g.checkChances(); err != nil {
		return err
	}
	for i, event := range g.scene.WorldEvents {
		if !event.Fired && g.triggered(event) {
			if err := g.fire(i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *game) triggered(event *gamev1.WorldEvent) bool {
	chance, byChance := event.Trigger.(*gamev1.WorldEvent_ChancePercent)
	if !byChance {
		return g.isDue(event)
	}
	rolled := &gamev1.ChanceRolled{EventId: event.Id, Text: fact.Clip(event.Text), ChancePercent: chance.ChancePercent, Roll: g.chance.Roll(100)}
	g.log(nil, &gamev1.Event{Detail: &gamev1.Event_ChanceRolled{ChanceRolled: rolled}})
	return rolled.Roll <= rolled.ChancePercent
}

// isDue reports whether an event's counter is full, or its round has come.
func (g *game) isDue(event *gamev1.WorldEvent) bool {
	switch trigger := event.Trigger.(type) {
	case *gamev1.WorldEvent_CounterId:
		counter := g.scene.Counters[indexID(g.scene.Counters, trigger.CounterId)]
		return counter.Filled == counter.Size
	case *gamev1.WorldEvent_Round:
		return trigger.Round <= g.scene.Round
	default:
		return false
	}
}

// fire announces the i-th world event, adds its obstacles and brings in its characters.
func (g *game) fire(i int) error {
	event := g.scene.WorldEvents[i].CloneVT()
	event.Fired = true
	g.scene.WorldEvents = replaced(g.scene.WorldEvents, i, event)
	fired := &gamev1.WorldEventFired{EventId: event.Id, Text: event.Text}

	inOrder := setOf(g.scene.TurnOrder)
	var joining []string
	for _, id := range event.CharacterIds {
		joins := !g.scene.FreePlay && !inOrder[id]
		if joins {
			joining = append(joining, id)
		}
		if joins || g.peek(id).Hidden {
			c := g.find(id)
			c.Hidden = false
			fired.Arrivals = append(fired.Arrivals, c.ref())
		}
	}
	g.scene.TurnOrder = appended(g.scene.TurnOrder, joining...)

	arriving := setOf(idsOf(event.Obstacles)) // Each takes the place of any with its id.
	staying := without(g.scene.Obstacles, func(o *gamev1.Obstacle) bool { return arriving[o.Id] })
	if len(staying)+len(event.Obstacles) > maxObstacles {
		return tooManyObstacles()
	}
	g.scene.Obstacles = appended(staying, event.Obstacles...)
	for _, obstacle := range event.Obstacles {
		fired.Arrivals = append(fired.Arrivals, obstacleRef(obstacle))
	}
	g.log(nil, &gamev1.Event{Detail: &gamev1.Event_WorldEventFired{WorldEventFired: fired}})
	return nil
}

func tooManyObstacles() error {
	return refuse(LimitExceeded, "limit.obstacles", limit(maxObstacles))
}

// fireEvent fires a world event by hand (G6).
func (g *game) fireEvent(request *gamev1.FireEvent) error {
	i := indexID(g.scene.WorldEvents, request.EventId)
	if i < 0 {
		return refuseField(NotFound, "eventId", "missing.eventId", fact.Quoted("eventId", request.EventId))
	}
	if g.scene.WorldEvents[i].Fired {
		return refuse(EventAlreadyFired, "refusal.eventAlreadyFired", fact.Quoted("eventId", request.EventId))
	}
	return g.fire(i)
}

// tickCounter moves a counter by hand. What it triggers waits for Events (G6).
func (g *game) tickCounter(request *gamev1.TickCounter) error {
	amount := int32(1)
	if request.Amount != nil {
		amount = *request.Amount
	}
	if amount == 0 {
		return refuseField(InvalidRequest, "amount", "must not be zero; leave it out to add one")
	}
	i, err := g.counter(request.CounterId)
	if err != nil {
		return err
	}
	g.moveCounter(i, amount)
	return nil
}

func (g *game) moveCounter(i int, amount int32) {
	was := g.scene.Counters[i]
	now := was.CloneVT()
	now.Filled = min(max(was.Filled+amount, 0), was.Size)
	g.scene.Counters = replaced(g.scene.Counters, i, now)
	g.log(counterRef(now), &gamev1.Event{Detail: &gamev1.Event_CounterMoved{
		CounterMoved: &gamev1.CounterMoved{Amount: now.Filled - was.Filled, Filled: now.Filled, Size: now.Size},
	}})
}
