package engine

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/marks"
)

func (g *game) createPrepared(request *gamev1.Prepared) error {
	entry := copyInput(request)
	g.fillID(&entry.Id)
	if err := g.checkEntry(entry, nil); err != nil {
		return err
	}
	if findPrepared(g.prepared, entry.Id) != nil {
		return refuseField(AlreadyExists, "id", "%s is taken by a prepared entry; pick another", fact.Quoted("id", entry.Id))
	}
	if len(g.prepared.GetEntries()) >= maxPrepared {
		return refuse(LimitExceeded, "limit.prepared", limit(maxPrepared))
	}
	g.prepared = patchPrepared(g.prepared, nil, preparedList(entry))
	g.log(nil, &gamev1.Event{Detail: &gamev1.Event_PreparedCreated{PreparedCreated: preparedRef(entry)}})
	return nil
}

func (g *game) updatePrepared(request *gamev1.UpdatePrepared) error {
	old, err := g.preparedEntry(request.PreparedId)
	if err != nil {
		return err
	}
	entry, edit, mask := old.CloneVT(), copyInput(request.Prepared), request.UpdateMask
	if len(mask.GetPaths()) == 0 { // Replace a scene whole, as a PATCH does. overwrite would merge it.
		mask = &fieldmaskpb.FieldMask{}
		for field := range edit.ProtoReflect().Range {
			mask.Paths = append(mask.Paths, string(field.Name()))
		}
	}
	if err := overwrite(entry, edit, mask); err != nil {
		return err
	}
	if entry.Id = cmp.Or(entry.Id, old.Id); entry.Id != old.Id {
		return refuseField(InvalidRequest, "id", "cannot be changed; create another entry instead")
	}
	if err := g.checkEntry(entry, old); err != nil {
		return err
	}
	g.prepared = patchPrepared(g.prepared, nil, preparedList(entry))
	quiet := len(without(editedFields(old, entry), isQuietField)) == 0
	g.log(nil, &gamev1.Event{Detail: &gamev1.Event_PreparedEdited{PreparedEdited: preparedRef(entry)}, Quiet: quiet})
	return nil
}

func (g *game) deletePrepared(request *gamev1.DeletePrepared) error {
	entry, err := g.preparedEntry(request.PreparedId)
	if err != nil {
		return err
	}
	g.prepared = patchPrepared(g.prepared, preparedList(entry), nil)
	g.log(nil, &gamev1.Event{Detail: &gamev1.Event_PreparedDeleted{PreparedDeleted: preparedRef(entry)}})
	return nil
}

// preparedEntry finds the entry that a request names.
func (g *game) preparedEntry(id string) (*gamev1.Prepared, error) {
	if entry := findPrepared(g.prepared, id); entry != nil {
		return entry, nil
	}
	return nil, refuseField(NotFound, "preparedId", "missing.preparedId", fact.Quoted("preparedId", id))
}

func preparedRef(entry *gamev1.Prepared) *gamev1.PreparedRef {
	return &gamev1.PreparedRef{Id: entry.Id, Name: entry.Name}
}

// replacePrepared sets the entries to those of a session from prepareSession. Call it once the
// session's characters and scene are in place, since the entries may name them.
func (g *game) replacePrepared(entries []*gamev1.Prepared) error {
	var f faults
	for i, entry := range entries {
		g.fillID(&entry.Id)
		g.completeEntry(&f, item("prepared", i)+".", entry, findPrepared(g.prepared, entry.Id))
	}
	f.uniqueIDs("prepared", ".id", idsOf(entries))
	g.prepared = patchPrepared(g.prepared, g.prepared, preparedList(entries...))
	return f.err()
}

// samePrepared reports whether entries from a request are those that the session has.
func (g *game) samePrepared(entries []*gamev1.Prepared) bool {
	if slices.Equal(entries, g.prepared.GetEntries()) {
		return true
	}
	seen := set{}
	return len(entries) == len(g.prepared.GetEntries()) && !slices.ContainsFunc(entries, func(entry *gamev1.Prepared) bool {
		old := findPrepared(g.prepared, entry.Id)
		if old == nil || !seen.add(entry.Id) {
			return true
		}
		marks.ClearOutputOnly(entry.ProtoReflect())
		g.fillCast(entry, old)
		return len(editedFields(old, entry)) > 0
	})
}

// checkEntry is completeEntry for an entry that is the body of a request.
func (g *game) checkEntry(entry, old *gamev1.Prepared) error {
	marks.ClearOutputOnly(entry.ProtoReflect())
	var f faults
	if f.constraints(entry) {
		g.completeEntry(&f, "", entry, old)
	}
	return f.err()
}

// completeEntry gives an entry its ids, defaults and output-only fields, and records its faults in
// f (O1). old is the entry that it replaces, or nil.
func (g *game) completeEntry(f *faults, path string, entry, old *gamev1.Prepared) {
	for _, sheet := range entry.Characters {
		g.fillID(&sheet.Id)
	}
	if entry.Scene != nil {
		g.fillSceneIDs(entry.Scene)
	}
	g.fillCast(entry, old)

	// What a saved scene names may have been deleted since. That must not block an edit of its notes.
	saved := old != nil && entry.Scene.EqualVT(old.Scene) &&
		slices.EqualFunc(entry.Characters, old.Characters, func(a, b *gamev1.Character) bool { return a.Id == b.Id && a.Kind == b.Kind })
	cast := positions(idsOf(entry.Characters))
	named := func(id string) *gamev1.Character {
		if i, ok := cast[id]; ok {
			return entry.Characters[i]
		}
		return g.peek(id)
	}
	scope := anyScope
	if !saved && !g.resuming {
		scope = scopeOf(g.characters, g.scene.Counters)
		scope.isCharacter = func(id string) bool { return named(id) != nil }
	}
	f.entry(path, entry, scope)
	if !g.resuming {
		oldCast := positions(idsOf(old.GetCharacters()))
		for i, sheet := range entry.Characters {
			var was *gamev1.Character
			if at, ok := oldCast[sheet.Id]; ok {
				was = old.Characters[at]
			}
			followResources(sheet, was)
			f.addedNames(item(path+"characters", i)+".", sheet, was)
		}
	}

	if order := entry.Scene.GetTurnOrder(); saved {
		entry.PlayersGoFirst = old.PlayersGoFirst
	} else {
		entry.PlayersGoFirst = len(order) > 0 && !slices.ContainsFunc(order, func(id string) bool { return named(id).GetKind() == playerKind })
	}
}

// fillCast gives an entry's sheets their defaults, and the entry the unknown fields of old.
func (g *game) fillCast(entry, old *gamev1.Prepared) {
	for _, sheet := range entry.Characters {
		g.fillSheet(sheet)
	}
	inheritUnknown(entry, old)
}

// anyScope accepts any id outside a scene. It is for a prepared scene that was checked when it was saved.
var anyScope = sceneScope{
	isCharacter: func(string) bool { return true },
	isCounter:   func(string) bool { return true },
	isTaken:     func(string) bool { return false },
}

// entry checks the rules that the proto's constraints cannot express.
func (f *faults) entry(path string, entry *gamev1.Prepared, scope sceneScope) {
	f.invalidIf(entry.Scene == nil && len(entry.Characters) == 0, path+"characters", "a prepared entry needs a scene, characters, or both")
	f.uniqueIDs(path+"characters", ".id", idsOf(entry.Characters))
	for i, sheet := range entry.Characters {
		f.sheet(item(path+"characters", i)+".", sheet)
	}
	if entry.Scene != nil {
		f.scene(path+"scene.", entry.Scene, scope)
	}
}
