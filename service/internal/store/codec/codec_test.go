package codec

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"testing"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

func withChecksum(content ...byte) []byte {
	return binary.BigEndian.AppendUint32(content, crc32.Checksum(content, crc32.MakeTable(crc32.Castagnoli)))
}

func TestTheFormatIsAVersionThePayloadAndAChecksum(t *testing.T) {
	head, want := &storagev1.Head{Revision: 7}, withChecksum(2, 0x10, 7)
	if got := Encode(head); !slices.Equal(got, want) {
		t.Errorf("sealed %x, want %x", got, want)
	}
	for _, encoded := range [][]byte{want, withChecksum(1, 0x10, 7)} {
		opened := &storagev1.Head{}
		if err := Decode(encoded, opened); err != nil || !opened.EqualVT(head) {
			t.Errorf("opened %v and %v, want %v", opened, err, head)
		}
	}
}

func TestEveryCutAndFlippedBitIsDamage(t *testing.T) {
	encoded := Encode(&storagev1.Seat{Id: "s", Name: "Noor"})
	damaged := [][]byte{withChecksum(), withChecksum(1, 0xff)}
	for i := range encoded {
		damaged = append(damaged, encoded[:i])
		for bit := range 8 {
			flipped := slices.Clone(encoded)
			flipped[i] ^= 1 << bit
			damaged = append(damaged, flipped)
		}
	}
	for _, data := range damaged {
		if err := Decode(data, &storagev1.Seat{}); !errors.Is(err, ErrDamaged) {
			t.Errorf("%x: got %v, want ErrDamaged", data, err)
		}
	}
}

func TestANewerFormatIsToldFromDamage(t *testing.T) {
	if err := Decode(withChecksum(Version+1, 0xff), &storagev1.Seat{}); !errors.Is(err, ErrTooNew) {
		t.Errorf("got %v, want ErrTooNew", err)
	}
}

func TestAValueNamesTheOldestFormatThatCanReadIt(t *testing.T) {
	stateWith := func(c *gamev1.Character) *gamev1.State {
		return &gamev1.State{Characters: []*gamev1.CharacterState{{Character: c}}}
	}
	plain, ally := &storagev1.Entry{After: stateWith(&gamev1.Character{Id: "ines"})}, stateWith(&gamev1.Character{Ally: true})
	raised := &storagev1.Head{Format: HeadFormat(nil, &storagev1.Entry{After: ally})}
	for name, test := range map[string]struct {
		message Message
		want    byte
	}{
		"a plain entry":                 {plain, 2},
		"the head after it":             {&storagev1.Head{Format: HeadFormat(nil, plain)}, 2},
		"an entry that adds a mob":      {&storagev1.Entry{After: stateWith(&gamev1.Character{Members: 2})}, 3},
		"an entry that removes an ally": {&storagev1.Entry{Before: ally}, 3},
		"the head after an ally":        {raised, 3},
		"a later head":                  {&storagev1.Head{Format: HeadFormat(raised, plain)}, 3},
		"evaluate's memory of an ally":  {&storagev1.Memory{State: ally}, 3},
	} {
		if got := Encode(test.message)[0]; got != test.want {
			t.Errorf("%s is in format %d, want %d", name, got, test.want)
		}
	}
}
