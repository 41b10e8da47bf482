package engine

import (
	"cmp"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

// useResource spends units of a resource. It needs no turn, and uses none (Q3).
func (g *game) useResource(request *gamev1.UseResource) error {
	c, i, err := g.resourceOf(request.CharacterId, request.Resource)
	if err != nil {
		return err
	}
	if err := c.checkInAction(); err != nil {
		return err
	}
	units := cmp.Or(request.GetUnits(), 1)
	if err := c.spendUnits(i, units); err != nil {
		return err
	}
	g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_ResourceUsed{
		ResourceUsed: &gamev1.ResourceUsed{Resource: c.Resources[i].Name, Units: units, Left: c.Resources[i].Units},
	}})
	return nil
}

// giveResource moves units of a resource to another sheet, as the giver's object activity (Q3). The
// receiver does nothing, so it may be taken out.
func (g *game) giveResource(request *gamev1.GiveResource) error {
	if request.ToCharacterId == request.CharacterId {
		return refuseField(InvalidRequest, "toCharacterId", "a character cannot give to itself")
	}
	giver, i, err := g.resourceOf(request.CharacterId, request.Resource)
	if err != nil {
		return err
	}
	receiver, err := g.character("toCharacterId", request.ToCharacterId)
	if err != nil {
		return err
	}
	if err := g.spendActivity(giver, gamev1.Activity_ACTIVITY_OBJECT); err != nil {
		return err
	}
	gift := giver.Resources[i].CloneVT()
	gift.Units = cmp.Or(request.GetUnits(), 1)
	if err := giver.spendUnits(i, gift.Units); err != nil {
		return err
	}
	if err := receiver.receive(gift); err != nil {
		return err
	}
	g.log(giver.ref(), &gamev1.Event{Detail: &gamev1.Event_ResourceGiven{
		ResourceGiven: &gamev1.ResourceGiven{Receiver: receiver.ref(), Resource: gift.Name, Units: gift.Units},
	}})
	return nil
}

// resourceOf returns the character that a request names, and the index of its named resource.
func (g *game) resourceOf(characterID, resource string) (*character, int, error) {
	if invisible(resource) {
		return nil, 0, refuseField(InvalidRequest, "resource", notBlank)
	}
	c, err := g.character("characterId", characterID)
	if err != nil {
		return nil, 0, err
	}
	i := indexNamed(c.Resources, resource)
	if i < 0 {
		return nil, 0, notOnSheet("resource", c.fact(), "item.resources", resource, namesOf(c.Resources))
	}
	return c, i, nil
}

// spendUnits takes units off the i-th resource, unless it has too few.
func (c *character) spendUnits(i int, units int32) error {
	if has := c.Resources[i]; has.Units < units {
		return refuse(CannotAfford, "refusal.tooFewUnits",
			fact.Number("cost", units), fact.Quoted("resource", has.Name), c.fact(), fact.Number("units", has.Units))
	}
	c.addUnits(i, -units)
	return nil
}

// receive adds a gift to the resource of its name, or else to the end of the list.
func (c *character) receive(gift *gamev1.Resource) error {
	switch i := indexNamed(c.Resources, gift.Name); {
	case i < 0 && len(c.Resources) >= maxResources:
		return refuse(LimitExceeded, "limit.resources", c.fact(), limit(maxResources))
	case i < 0:
		c.Resources = appended(c.Resources, gift)
	case c.Resources[i].Units+gift.Units > maxNumber:
		return refuse(LimitExceeded, "limit.units", c.fact(), limit(maxNumber))
	default:
		c.addUnits(i, gift.Units)
	}
	return nil
}

// addUnits changes the units of the i-th resource, which stays on the sheet at 0.
func (c *character) addUnits(i int, units int32) {
	changed := c.Resources[i].CloneVT()
	changed.Units += units
	c.Resources = replaced(c.Resources, i, changed)
}
