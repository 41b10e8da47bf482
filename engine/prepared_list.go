package engine

import (
	"cmp"
	"slices"
	"strings"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// A PreparedList is immutable and sorted by id, and is nil when it would be empty. States share
// one until a command changes an entry, so other commands never iterate over it.

// PreparedOf finds a prepared entry by its id.
func PreparedOf(state *gamev1.State, id string) (*gamev1.Prepared, bool) {
	entry := findPrepared(state.GetPrepared(), id)
	return entry, entry != nil
}

func findPrepared(list *gamev1.PreparedList, id string) *gamev1.Prepared {
	i, ok := slices.BinarySearchFunc(list.GetEntries(), id, func(entry *gamev1.Prepared, id string) int {
		return strings.Compare(entry.GetId(), id)
	})
	if !ok {
		return nil
	}
	return list.Entries[i]
}

func preparedList(entries ...*gamev1.Prepared) *gamev1.PreparedList {
	if len(entries) == 0 {
		return nil
	}
	return &gamev1.PreparedList{Entries: entries}
}

// patchPrepared returns a list without the entries in from, and with those in to.
func patchPrepared(list, from, to *gamev1.PreparedList) *gamev1.PreparedList {
	if from == nil && to == nil {
		return list
	}
	replaced := setOf(idsOf(slices.Concat(from.GetEntries(), to.GetEntries())))
	entries := slices.Concat(without(list.GetEntries(), func(entry *gamev1.Prepared) bool { return replaced[entry.GetId()] }), to.GetEntries())
	slices.SortFunc(entries, func(a, b *gamev1.Prepared) int { return cmp.Compare(a.GetId(), b.GetId()) })
	return preparedList(entries...)
}

// preparedChange returns the entries that differ between two lists, as each list has them.
func preparedChange(old, now *gamev1.PreparedList) (before, after *gamev1.PreparedList) {
	if old == now {
		return nil, nil
	}
	notIn := func(list, other *gamev1.PreparedList) *gamev1.PreparedList {
		return preparedList(without(list.GetEntries(), func(entry *gamev1.Prepared) bool { return entry.EqualVT(findPrepared(other, entry.Id)) })...)
	}
	return notIn(old, now), notIn(now, old)
}

func removedPreparedIDs(before, after *gamev1.PreparedList) []string {
	var ids []string
	for _, entry := range before.GetEntries() {
		if findPrepared(after, entry.GetId()) == nil {
			ids = append(ids, entry.GetId())
		}
	}
	return ids
}
