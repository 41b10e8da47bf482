package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

// narrate puts words in the log, and changes nothing (L1, P1, P2).
func (g *game) narrate(request *gamev1.Narrate) error {
	var f faults
	f.invalidIf(invisible(request.Text), "text", notBlank)
	f.invalidIf(request.Aside && request.CharacterId != "", "characterId", "cannot go with aside, which is talk out of character")
	f.characterIDs("whisper.characterIds", request.Whisper.GetCharacterIds(), existsIn(g.characters))
	if err := f.err(); err != nil {
		return err
	}
	speaker := g.refTo(request.CharacterId)
	if speaker == nil && request.CharacterId != "" {
		return noCharacter("characterId", request.CharacterId)
	}
	said := &gamev1.Narrated{Text: request.Text, Aside: request.Aside}
	if whisper := request.Whisper; whisper != nil {
		said.Whisper = &gamev1.Whisper{CharacterIds: slices.Clone(whisper.CharacterIds)}
		said.Listeners = mapped(whisper.CharacterIds, g.refTo)
	}
	g.log(speaker, &gamev1.Event{Detail: &gamev1.Event_Narrated{Narrated: said}})
	return nil
}

// announce logs what the director says along with a command, if anything.
func (g *game) announce(text string) {
	if !blank(text) {
		g.log(nil, &gamev1.Event{Detail: &gamev1.Event_Narrated{Narrated: &gamev1.Narrated{Text: text}}})
	}
}

// A hideable names one character, obstacle or counter.
type hideable interface {
	GetCharacterId() string
	GetObstacleId() string
	GetCounterId() string
}

func (g *game) reveal(request *gamev1.Reveal) error { return g.setHidden(request, false) }

func (g *game) hide(request *gamev1.Hide) error { return g.setHidden(request, true) }

// setHidden edits the Hidden field of a character, obstacle or counter (L4).
func (g *game) setHidden(request hideable, hidden bool) error {
	characterID, obstacleID, counterID := request.GetCharacterId(), request.GetObstacleId(), request.GetCounterId()
	if len(without([]string{characterID, obstacleID, counterID}, blank)) != 1 {
		return refuseField(InvalidRequest, "characterId", "give exactly one of characterId, obstacleId and counterId")
	}
	if characterID != "" {
		c, err := g.character("characterId", characterID)
		if err != nil {
			return err
		}
		if hidden && c.Kind == playerKind {
			return refuseField(InvalidRequest, "characterId", playersAreSeen)
		}
		sheet := shallowCharacter(c.Character)
		sheet.Hidden = hidden
		g.editSheet(c, sheet)
		return nil
	}

	scene := g.scene.CloneVT()
	if obstacleID != "" {
		i, err := g.obstacle(obstacleID)
		if err != nil {
			return err
		}
		scene.Obstacles[i].Hidden = hidden
	} else {
		i, err := g.counter(counterID)
		if err != nil {
			return err
		}
		scene.Counters[i].Hidden = hidden
	}
	return g.editScene(scene)
}

// overcome marks an obstacle as overcome. It stays in the scene (L5).
func (g *game) overcome(request *gamev1.Overcome) error {
	i, err := g.obstacle(request.ObstacleId)
	if err != nil {
		return err
	}
	obstacle := g.scene.Obstacles[i].CloneVT()
	if err := g.checkNotOvercome(obstacleRef(obstacle)); err != nil {
		return err
	}
	obstacle.Overcome = true
	g.scene.Obstacles = replaced(g.scene.Obstacles, i, obstacle)
	g.log(obstacleRef(obstacle), &gamev1.Event{Detail: &gamev1.Event_ObstacleOvercome{ObstacleOvercome: &gamev1.ObstacleOvercome{}}})
	return nil
}

// obstacle finds the position of the obstacle that a request names.
func (g *game) obstacle(id string) (int, error) {
	if i := indexID(g.scene.Obstacles, id); i >= 0 {
		return i, nil
	}
	return 0, refuseField(NotFound, "obstacleId", "missing.obstacleId", fact.Quoted("obstacleId", id))
}

// counter finds the position of the counter that a request names.
func (g *game) counter(id string) (int, error) {
	if i := indexID(g.scene.Counters, id); i >= 0 {
		return i, nil
	}
	return 0, refuseField(NotFound, "counterId", "missing.counterId", fact.Quoted("counterId", id))
}

// dismissAdversaries hides every visible adversary, and returns the alterations (L6).
func (g *game) dismissAdversaries() *gamev1.Alterations {
	var dismissed alterations
	for c := range g.everyone(func(c *gamev1.CharacterState) bool { return !OnPlayersSide(c.Character) && !c.Character.Hidden }) {
		c.Hidden = true
		dismissed.character(c.was.Character, c.Character)
	}
	return dismissed.all()
}
