package client

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// Apply updates session, in place, with the change of its next revision. For any other change it
// returns an error and leaves session as it was. Afterwards the two share no memory.
//
// [Client.Watch] does this for you. Use Apply for changes from ListChanges or a webhook, which must
// be in the same view as session.
func Apply(session *gamev1.Session, change *gamev1.Change) error {
	if session == nil || change.GetRevision() != session.GetRevision()+1 {
		return fmt.Errorf("boonbane: revision %d does not follow revision %d", change.GetRevision(), session.GetRevision())
	}
	session.Revision, session.Cursor, session.UndoRevision = change.GetRevision(), change.GetCursor(), change.GetUndoRevision()
	session.Characters = mergeByID(session.GetCharacters(), change.GetCharacters(), change.GetRemovedCharacterIds())
	session.Prepared = mergeByID(session.GetPrepared(), change.GetPrepared(), change.GetRemovedPreparedIds())
	if scene := change.GetScene(); scene != nil {
		session.Scene = scene.CloneVT()
	}
	if settings := change.GetSettings(); settings != nil {
		session.Name = settings.GetName()
		session.Notes = settings.GetNotes()
		session.DiceCommitment = settings.GetDiceCommitment()
		session.HouseRules = settings.GetHouseRules().CloneVT()
		session.Metadata = maps.Clone(settings.GetMetadata())
	}
	return nil
}

// mergeByID returns list with copies of changed and without removedIDs, in order of id.
func mergeByID[T interface {
	GetId() string
	CloneVT() T
}](list, changed []T, removedIDs []string) []T {
	if len(changed)+len(removedIDs) == 0 {
		return list
	}
	byID := make(map[string]T, len(list))
	for _, item := range list {
		byID[item.GetId()] = item
	}
	for _, item := range changed {
		byID[item.GetId()] = item.CloneVT()
	}
	for _, id := range removedIDs {
		delete(byID, id)
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b T) int { return strings.Compare(a.GetId(), b.GetId()) })
}
