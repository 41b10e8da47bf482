package engine

import (
	"iter"
	"slices"
	"strings"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/locale"
)

// A game is the working copy on which one command is played. A refusal throws it
// away, so nothing is ever rolled back.
//
// The copy is shallow. A rule may set the fields of the scene, of a character and
// of its play state. Whatever those fields point to is shared with the old state,
// and is replaced rather than written to.
type game struct {
	start  *gamev1.State
	chance Chance

	settings   *gamev1.Settings
	scene      *gamev1.Scene
	prepared   *gamev1.PreparedList
	characters []*gamev1.CharacterState // everyone, in order of id
	touched    []*character             // those that were copied, in order of id
	events     []*gamev1.Event

	// resuming is set by Resume. It skips the checks that apply only to newly added names.
	resuming bool
	// chancesChecked is set once checkChances has run, which it does once per command.
	chancesChecked bool
}

// A character is the command's own copy of one character.
type character struct {
	*gamev1.Character
	// state holds the Character above, with its reroll and soak state.
	state *gamev1.CharacterState
	// was is the character before the command, or nil if the command created it.
	was *gamev1.CharacterState

	// What the command did to it, where that matters to a reroll (D4).
	rolled, awarded, edited, removed, soakEnded, leftOrder bool
}

func newGame(state *gamev1.State, chance Chance) *game {
	return &game{
		start:      state,
		chance:     chance,
		settings:   state.GetSettings(),
		scene:      shallowScene(state.GetScene()),
		characters: slices.Clone(state.GetCharacters()),
		prepared:   state.GetPrepared(),
	}
}

// state is the game as it stands. It shares the working copies.
func (g *game) state() *gamev1.State {
	return keepUnknown(&gamev1.State{Settings: g.settings, Scene: g.scene, Characters: g.characters, Prepared: g.prepared}, g.start)
}

func (g *game) rules() *gamev1.HouseRules { return g.settings.GetHouseRules() }

// character finds the character that a field of the request names.
func (g *game) character(field, id string) (*character, error) {
	if c := g.find(id); c != nil {
		return c, nil
	}
	return nil, noCharacter(field, id)
}

func noCharacter(field, id string) error {
	return refuseField(NotFound, field, "missing.characterId", fact.Quoted("characterId", id))
}

// find returns the command's copy of a character, or nil if there is none such.
func (g *game) find(id string) *character {
	if i, ok := search(g.characters, id); ok {
		return g.touch(i)
	}
	return nil
}

// peek returns a character for reading only, or nil if there is none such.
func (g *game) peek(id string) *gamev1.Character {
	if i, ok := search(g.characters, id); ok {
		return g.characters[i].Character
	}
	return nil
}

// refTo returns a character's ref, or nil if there is none such.
func (g *game) refTo(id string) *gamev1.Ref {
	if c := g.peek(id); c != nil {
		return characterRef(c)
	}
	return nil
}

// everyone yields a writable copy of each character that matches. It copies no others.
func (g *game) everyone(matches func(*gamev1.CharacterState) bool) iter.Seq[*character] {
	return func(yield func(*character) bool) {
		for i := range g.characters {
			if matches(g.characters[i]) && !yield(g.touch(i)) {
				return
			}
		}
	}
}

// touch copies the i-th character, unless the command already has.
func (g *game) touch(i int) *character {
	was := g.characters[i]
	at, ok := g.searchTouched(was.Character.Id)
	if ok {
		return g.touched[at]
	}
	sheet := shallowCharacter(was.Character)
	g.characters[i] = keepUnknown(&gamev1.CharacterState{Character: sheet, Reroll: was.Reroll, Soak: was.Soak}, was)
	g.touched = slices.Insert(g.touched, at, &character{Character: sheet, state: g.characters[i], was: was})
	return g.touched[at]
}

// add puts a sheet with an unused id into the game.
func (g *game) add(sheet *gamev1.Character) *character {
	c := &character{Character: sheet, state: &gamev1.CharacterState{Character: sheet}}
	i, _ := search(g.characters, sheet.Id)
	g.characters = slices.Insert(g.characters, i, c.state)
	at, _ := g.searchTouched(sheet.Id)
	g.touched = slices.Insert(g.touched, at, c)
	return c
}

func (g *game) searchTouched(id string) (int, bool) {
	return slices.BinarySearchFunc(g.touched, id, func(c *character, id string) int {
		return strings.Compare(c.Id, id)
	})
}

func search(characters []*gamev1.CharacterState, id string) (int, bool) {
	return slices.BinarySearchFunc(characters, id, func(c *gamev1.CharacterState, id string) int {
		return strings.Compare(c.GetCharacter().GetId(), id)
	})
}

// log records an event. A nil subject is the whole table.
func (g *game) log(subject *gamev1.Ref, event *gamev1.Event) {
	event.Subject = subject
	event.Summary = Summarize(event)
	g.events = append(g.events, event)
}

// finish applies the consequences common to all commands, computes the changed parts and checks the
// size limit.
func (g *game) finish(sizeLimit int) (*Step, error) {
	g.settleTakenOut()
	g.settleRerolls()

	before, after := &gamev1.State{}, &gamev1.State{}
	if g.settings.EqualVT(g.start.GetSettings()) {
		g.settings = g.start.GetSettings()
	} else {
		before.Settings, after.Settings = g.start.GetSettings(), g.settings
	}
	if g.scene.EqualVT(g.start.GetScene()) {
		g.scene = g.start.GetScene()
	} else {
		before.Scene, after.Scene = g.start.GetScene(), g.scene
	}
	before.Prepared, after.Prepared = preparedChange(g.start.GetPrepared(), g.prepared)
	for _, c := range g.touched {
		if !c.removed && c.state.EqualVT(c.was) {
			i, _ := search(g.characters, c.Id)
			g.characters[i] = c.was
			continue
		}
		if c.was != nil {
			before.Characters = append(before.Characters, c.was)
		}
		if !c.removed {
			after.Characters = append(after.Characters, c.state)
		}
	}

	step := &Step{State: g.state(), Before: before, After: after, Events: g.events}
	if err := checkSize(step, sizeLimit); err != nil {
		return nil, err
	}
	return step, nil
}

func (c *character) ref() *gamev1.Ref { return characterRef(c.Character) }

// fact is the character as a refusal names it.
func (c *character) fact() fact.Fact { return refFact("character", c.ref()) }

// refFact returns a fact with the ref's name under key, and its id under key+"Id".
func refFact(key string, ref *gamev1.Ref) fact.Fact {
	return fact.Phrase(key, NameOf(ref)).With(key+"Id", ref.Id)
}

// termFact is a value of an enum, which the message shows as the game's term for it.
func termFact(key, value string) fact.Fact { return fact.Term(key, value, locale.New(termID(value))) }

// sideFact is what a refusal calls a character that is not a player character.
func (c *character) sideFact() fact.Fact {
	return fact.Phrase("side", locale.New(either[locale.ID](c.Ally, "term.ally", "term.adversary")))
}

func (c *character) isCommon() bool { return c.Kind == commonKind }

func characterRef(c *gamev1.Character) *gamev1.Ref {
	kind := gamev1.RefKind_REF_KIND_ADVERSARY
	switch {
	case c.Kind == playerKind:
		kind = gamev1.RefKind_REF_KIND_PLAYER
	case c.Ally:
		kind = gamev1.RefKind_REF_KIND_ALLY
	}
	return &gamev1.Ref{Id: c.Id, Name: c.Name, Kind: kind, Hidden: c.Hidden}
}

func sceneRef() *gamev1.Ref { return &gamev1.Ref{Kind: gamev1.RefKind_REF_KIND_SCENE} }

func obstacleRef(o *gamev1.Obstacle) *gamev1.Ref {
	return &gamev1.Ref{Id: o.Id, Name: o.Name, Kind: gamev1.RefKind_REF_KIND_OBSTACLE, Hidden: o.Hidden}
}

func counterRef(c *gamev1.Counter) *gamev1.Ref {
	return &gamev1.Ref{Id: c.Id, Name: c.Name, Kind: gamev1.RefKind_REF_KIND_COUNTER, Hidden: c.Hidden}
}

func isCharacter(ref *gamev1.Ref) bool {
	kind := ref.GetKind()
	return kind == gamev1.RefKind_REF_KIND_PLAYER || kind == gamev1.RefKind_REF_KIND_ALLY || kind == gamev1.RefKind_REF_KIND_ADVERSARY
}
