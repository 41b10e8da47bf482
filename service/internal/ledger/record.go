package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// A session is stored in parts, so that a command writes only what it touches.
const (
	settingsField   = "settings"
	sceneField      = "scene"
	secretField     = "secret"
	characterPrefix = "character:"
	preparedPrefix  = "prepared:"
	seatPrefix      = "seat:"

	// SummaryField holds a storagev1.Summary. Format 1 lacks it.
	SummaryField = "summary"

	// singleFields counts the fields that a session has one of: settings, scene, secret and summary.
	singleFields = 4
)

// SeatField returns the name of the field that holds a seat.
func SeatField(id string) string { return seatPrefix + id }

var errMissing = errors.New("a part of it is missing")

func characterField(character *gamev1.CharacterState) string {
	return characterPrefix + character.GetCharacter().GetId()
}

// encodeParts returns the fields that hold the given parts of a state.
func encodeParts(parts *gamev1.State) map[string][]byte {
	fields := make(map[string][]byte)
	if parts.GetSettings() != nil {
		fields[settingsField] = codec.Encode(parts.GetSettings())
	}
	if parts.GetScene() != nil {
		fields[sceneField] = codec.Encode(parts.GetScene())
	}
	for _, character := range parts.GetCharacters() {
		fields[characterField(character)] = codec.Encode(character)
	}
	for _, entry := range parts.GetPrepared().GetEntries() {
		fields[preparedPrefix+entry.GetId()] = codec.Encode(entry)
	}
	return fields
}

// removedFields names the fields of the parts that a step had before, and not after.
func removedFields(before, after *gamev1.State) (fields []string) {
	for _, character := range before.GetCharacters() {
		if _, kept := engine.CharacterOf(after, character.GetCharacter().GetId()); !kept {
			fields = append(fields, characterField(character))
		}
	}
	for _, entry := range before.GetPrepared().GetEntries() {
		if _, kept := engine.PreparedOf(after, entry.GetId()); !kept {
			fields = append(fields, preparedPrefix+entry.GetId())
		}
	}
	return fields
}

func encodeEntry(entry *storagev1.Entry) store.Entry {
	return store.Entry{
		Revision:  entry.GetRevision(),
		Token:     entry.GetToken(),
		RequestID: entry.GetRequestId(),
		Data:      codec.Encode(entry),
	}
}

// setHead replaces the head of a snapshot that is not yet shared, keeping what a log entry does not change.
func (s *Snapshot) setHead(head *storagev1.Head) {
	codec.CopyUnknown(head, s.head)
	head.Birth, head.CreateTime = s.head.GetBirth(), s.head.GetCreateTime()
	head.TrustedAfter, head.AbandonTime = s.head.GetTrustedAfter(), s.head.GetAbandonTime()
	s.head = head
}

// complete finishes the write that turns now into s. It adds the summary and the secret if they
// have changed, and a head with a new nonce.
func (s *Snapshot) complete(now *Snapshot, write *store.Write) {
	if write.Entry != nil || len(write.Put)+len(write.Remove) > 0 {
		s.head.WriteTime = time.Now().UnixMilli()
	}
	put := func(field string, part codec.Message) {
		if write.Put == nil {
			write.Put = map[string][]byte{}
		}
		write.Put[field] = codec.Encode(part)
	}
	if s.summary = s.Summarize(); !s.summary.EqualVT(now.summary) {
		put(SummaryField, s.summary)
	}
	if s.secret != now.secret {
		s.storedSecret = &storagev1.DiceSecret{Secret: s.secret[:]}
		codec.CopyUnknown(s.storedSecret, now.storedSecret)
		put(secretField, s.storedSecret)
	}

	s.head.Nonce = rand.Uint64()
	s.head.Birth = cmp.Or(s.head.GetBirth(), s.head.GetNonce())
	s.head.Unlogged = cmp.Or(now.head.GetUnlogged(), s.head.GetNonce())
	if write.Entry == nil || s.secret != now.secret || !maps.Equal(s.Seats, now.Seats) {
		s.head.Unlogged = s.head.GetNonce()
	}
	s.head.TrustedAfter = cmp.Or(s.head.GetTrustedAfter(), now.head.GetRevision(), 1)
	if s.IsWhole() {
		s.head.Fields = int32(singleFields + len(s.State.GetCharacters()) + len(s.State.GetPrepared().GetEntries()) + len(s.Seats) + s.unknownParts)
	} else {
		s.head.Fields += int32(len(s.Seats) - len(now.Seats))
	}
	s.encodedHead = codec.Encode(s.head)
	write.Expect, write.Head = now.encodedHead, s.encodedHead
}

func decodeRecord(key store.Key, record store.Record) (*Snapshot, error) {
	s := &Snapshot{
		State:       &gamev1.State{Settings: &gamev1.Settings{}, Scene: &gamev1.Scene{}},
		Seats:       map[string]*storagev1.Seat{},
		key:         key,
		head:        &storagev1.Head{},
		encodedHead: record.Head,
	}
	if err := codec.Decode(record.Head, s.head); err != nil {
		return nil, unreadable("head", err)
	}
	if len(record.Fields) != int(s.head.GetFields()) {
		return nil, unreadable("state", errMissing)
	}
	for _, name := range []string{settingsField, sceneField, secretField} {
		if _, ok := record.Fields[name]; !ok {
			return nil, unreadable("state", errMissing)
		}
	}
	for name, encoded := range record.Fields {
		var part codec.Message
		switch {
		case name == settingsField:
			part = s.State.Settings
		case name == sceneField:
			part = s.State.Scene
		case name == secretField:
			s.storedSecret = &storagev1.DiceSecret{}
			part = s.storedSecret
		case name == SummaryField:
			s.summary = &storagev1.Summary{}
			part = s.summary
		case strings.HasPrefix(name, characterPrefix):
			character := &gamev1.CharacterState{}
			s.State.Characters = append(s.State.Characters, character)
			part = character
		case strings.HasPrefix(name, preparedPrefix):
			entry := &gamev1.Prepared{}
			s.State.Prepared = cmp.Or(s.State.Prepared, &gamev1.PreparedList{})
			s.State.Prepared.Entries = append(s.State.Prepared.Entries, entry)
			part = entry
		case strings.HasPrefix(name, seatPrefix):
			seat := &storagev1.Seat{}
			s.Seats[strings.TrimPrefix(name, seatPrefix)] = seat
			part = seat
		default:
			s.unknownParts++ // A later release's field. No write touches it, so it is kept.
			continue
		}
		// The error leaves the field's name out, since that may be a hidden id.
		if err := codec.Decode(encoded, part); err != nil {
			return nil, unreadable("state", err)
		}
		s.size += len(encoded)
	}
	copy(s.secret[:], s.storedSecret.GetSecret())
	slices.SortFunc(s.State.GetPrepared().GetEntries(), func(a, b *gamev1.Prepared) int { return cmp.Compare(a.GetId(), b.GetId()) })
	slices.SortFunc(s.State.Characters, func(a, b *gamev1.CharacterState) int {
		return cmp.Compare(a.GetCharacter().GetId(), b.GetCharacter().GetId())
	})
	return s, nil
}

func decodeEntry(revision int32, encoded []byte) (*storagev1.Entry, error) {
	entry := &storagev1.Entry{}
	err := codec.Decode(encoded, entry)
	if err == nil && entry.GetRevision() != revision {
		err = errMissing
	}
	if err != nil {
		return nil, unreadable(fmt.Sprintf("log entry %d", revision), err)
	}
	return entry, nil
}

func unreadable(what string, cause error) error {
	advice := "Restore it from a backup, or delete it."
	if errors.Is(cause, codec.ErrTooNew) {
		advice = "Upgrade this server."
	}
	return fault.Refuse(fault.SessionUnreadable, "This session's stored %s cannot be read: %s. It has been left as it is. %s",
		fact.Text("part", what), fact.Worded("cause", cause.Error(), cause.Error()), fact.Text("advice", advice))
}

// HasUnknown reports whether a whole snapshot holds anything that only a later release can read.
func (s *Snapshot) HasUnknown() bool {
	return s.unknownParts > 0 || codec.HasUnknown(s.head) || codec.HasUnknown(s.State)
}

// Format returns the oldest stored format that can hold the session, or 0 if any can.
func (s *Snapshot) Format() int { return int(s.head.GetFormat()) }
