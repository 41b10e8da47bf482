package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/marks"
)

// startScene replaces the scene (G9).
func (g *game) startScene(request *gamev1.Scene) error {
	scene := copyInput(request)
	marks.ClearOutputOnly(scene.ProtoReflect())
	if err := Validate(scene); err != nil {
		return err
	}
	return g.changeScene(scene, "")
}

// changeScene opens a scene that is within its proto's constraints, and ends the old one's play.
func (g *game) changeScene(scene *gamev1.Scene, path string) error {
	if err := g.openScene(scene, path); err != nil {
		return err
	}
	g.log(nil, &gamev1.Event{Detail: &gamev1.Event_SceneStarted{SceneStarted: &gamev1.SceneStarted{Name: scene.Name, Conflict: scene.Conflict}}})
	g.resetPlay()
	return nil
}

// endScene leaves a blank scene of free play (G9).
func (g *game) endScene(request *gamev1.EndScene) error {
	ended := &gamev1.Event{Detail: &gamev1.Event_SceneEnded{SceneEnded: &gamev1.SceneEnded{Name: g.scene.Name}}}
	if request.GetDismissAdversaries() {
		ended.Alterations = g.dismissAdversaries()
	}
	g.log(nil, ended)
	g.resetPlay()
	return g.openScene(&gamev1.Scene{}, "")
}

// resetPlay ends all that lasts no longer than a scene. The sheets stay (G9).
func (g *game) resetPlay() {
	g.endReactions()
	for c := range g.everyone(hasPlayState) {
		g.lapseCall(c)
		g.lapseDefence(c)
		c.Play = keepUnknown(&gamev1.PlayState{}, c.Play)
	}
}

// openScene begins round 1: in Situation if there is a turn order (G1), and
// otherwise as free play (G8). It carries over the lasting counters (O3). path is the scene's JSON path in the request.
func (g *game) openScene(scene *gamev1.Scene, path string) error {
	lasting := lastingCounters(g.scene)
	if err := g.prepareScene(scene, path, scopeOf(g.characters, lasting)); err != nil {
		return err
	}
	carried := setOf(idsOf(lasting))
	scene.Counters = slices.Concat(lasting, without(scene.Counters, func(c *gamev1.Counter) bool { return carried[c.Id] }))
	if len(scene.Counters) > maxCounters {
		return refuseField(LimitExceeded, path+"counters", "limit.counters", limit(maxCounters))
	}
	scene.Round, scene.Phase = 1, situationPhase
	if len(scene.TurnOrder) == 0 {
		scene.FreePlay, scene.Phase = true, actionsPhase
	}
	g.scene = scene
	return nil
}

func lastingCounters(scene *gamev1.Scene) []*gamev1.Counter {
	return without(scene.Counters, func(c *gamev1.Counter) bool { return !c.Lasting })
}

// obstacleIDs lists a scene's obstacles, including those that its world events would add. No
// character may have one of these ids.
func obstacleIDs(scene *gamev1.Scene) []string {
	ids := idsOf(scene.GetObstacles())
	for _, event := range scene.GetWorldEvents() {
		ids = append(ids, idsOf(event.Obstacles)...)
	}
	return ids
}

// prepareScene generates the ids that a scene lacks, and validates its references.
func (g *game) prepareScene(scene *gamev1.Scene, path string, scope sceneScope) error {
	g.fillSceneIDs(scene)
	var f faults
	f.scene(path, scene, scope)
	return f.err()
}

func (g *game) fillSceneIDs(scene *gamev1.Scene) {
	for _, obstacle := range scene.Obstacles {
		g.fillID(&obstacle.Id)
	}
	for _, counter := range scene.Counters {
		g.fillID(&counter.Id)
	}
	for _, event := range scene.WorldEvents {
		g.fillID(&event.Id)
		for _, obstacle := range event.Obstacles {
			g.fillID(&obstacle.Id)
		}
	}
}

func (g *game) fillID(id *string) {
	if *id == "" {
		*id = g.chance.NewID()
	}
}

// A sceneScope says which ids outside a scene are in use.
type sceneScope struct {
	// isCharacter and isCounter report whether the turn order or a world event may name an id.
	isCharacter, isCounter func(id string) bool
	// isTaken reports whether an obstacle may not have an id.
	isTaken func(id string) bool
}

// scopeOf is the scope of a scene in play, which gains the given counters.
func scopeOf(characters []*gamev1.CharacterState, counters []*gamev1.Counter) sceneScope {
	exists := existsIn(characters)
	return sceneScope{isCharacter: exists, isTaken: exists, isCounter: func(id string) bool { return indexID(counters, id) >= 0 }}
}

func existsIn(characters []*gamev1.CharacterState) func(id string) bool {
	return func(id string) bool {
		_, ok := search(characters, id)
		return ok
	}
}

// scene checks the rules that the proto's constraints cannot express.
func (f *faults) scene(path string, scene *gamev1.Scene, scope sceneScope) {
	f.characterIDs(path+"turnOrder", scene.TurnOrder, scope.isCharacter)
	f.obstacles(path+"obstacles", scene.Obstacles, scope.isTaken)

	counterIDs := idsOf(scene.Counters)
	f.uniqueIDs(path+"counters", ".id", counterIDs)
	for i, counter := range scene.Counters {
		if counter.GetFilled() > counter.GetSize() {
			f.add(InvalidRequest, item(path+"counters", i)+".filled", "must be at most the size, %s", fact.Number("most", counter.Size))
		}
	}

	counters := setOf(counterIDs)
	f.uniqueIDs(path+"worldEvents", ".id", idsOf(scene.WorldEvents))
	for i, event := range scene.WorldEvents {
		at := item(path+"worldEvents", i)
		if id := event.GetCounterId(); id != "" && !counters[id] && !scope.isCounter(id) {
			f.add(NotFound, at+".counterId", "missing.counterId", fact.Quoted("counterId", id))
		}
		f.characterIDs(at+".characterIds", event.GetCharacterIds(), scope.isCharacter)
		f.obstacles(at+".obstacles", event.GetObstacles(), scope.isTaken)
	}
}

func (f *faults) characterIDs(field string, ids []string, exists func(id string) bool) {
	f.uniqueIDs(field, "", ids)
	for i, id := range ids {
		if !exists(id) {
			f.add(NotFound, item(field, i), "missing.characterId", fact.Quoted("characterId", id))
		}
	}
}

func (f *faults) obstacles(field string, obstacles []*gamev1.Obstacle, isTaken func(id string) bool) {
	f.uniqueIDs(field, ".id", idsOf(obstacles))
	for i, obstacle := range obstacles {
		if isTaken(obstacle.GetId()) {
			f.add(AlreadyExists, item(field, i)+".id", "%s is a character's id; pick another", fact.Quoted("id", obstacle.GetId()))
		}
	}
}

// keepProgress copies the round, phase, turn and fired events from old to edited.
func keepProgress(edited, old *gamev1.Scene) {
	edited.FreePlay, edited.Round, edited.Phase, edited.ActiveCharacterId = old.FreePlay, old.Round, old.Phase, old.ActiveCharacterId
	fired := set{}
	for _, event := range old.WorldEvents {
		fired[event.Id] = event.Fired
	}
	for _, event := range edited.WorldEvents {
		event.Fired = fired[event.Id]
	}
}
