// Package transcript plays written games against anything that enforces the rules:
// the engine, or a server over gRPC or REST. Each is named for the rule it proves.
//
// The files in rules/ have these lines, in which FIELDS is the inside of a YAML flow
// mapping with JSON field names, and enum values may drop their prefix:
//
//	== TITLE                  begins a transcript
//	seat ID... [| FIELDS]     creates a session with those of cast.yaml, and more fields
//	[ID] VERB [FIELDS]        a command, whose characterId or preparedId is ID
//	  refused REASON          the line above is refused, and changes nothing
//	  then FIELDS             values after it, under result, scene, session or a character's id
//	  events KIND...          all of its events, in order
//	  says TEXT               one of their summaries, whole
//
// Under "then", fields that are not named may have any value, a list must match in
// length and order, and null is an absent message or character. Entered dice are
// written "7 vs 2", or "3 7 vs 2" for two ability dice. The fields of an update are
// its new values and its mask.
package transcript

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

//go:embed cast.yaml rules/*.txt
var files embed.FS

type transcript struct {
	title string
	moves []*move
}

// A move is one request and what should come of it.
type move struct {
	where   string
	text    string
	command *gamev1.Command
	refusal engine.Reason
	values  []fields
	events  []string
	says    []string
}

func (t *transcript) undoes() bool {
	return slices.ContainsFunc(t.moves, func(m *move) bool { return m.command.GetUndo() != nil })
}

func load() ([]*transcript, error) {
	names, err := fs.Glob(files, "rules/*.txt")
	if err != nil {
		return nil, err
	}
	var all []*transcript
	for _, name := range names {
		text, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		parsed, err := parse(name, string(text))
		if err != nil {
			return nil, err
		}
		all = append(all, parsed...)
	}
	return all, nil
}

func parse(name, text string) ([]*transcript, error) {
	var all []*transcript
	for i, line := range strings.Split(text, "\n") {
		where := fmt.Sprintf("%s:%d", name, i+1)
		word, rest := cutWord(line)
		switch {
		case word == "" || word == "#":
		case word == "==":
			all = append(all, &transcript{title: rest})
		case len(all) == 0:
			return nil, fmt.Errorf("%s: a transcript begins with its title", where)
		default:
			if err := all[len(all)-1].add(where, line); err != nil {
				return nil, fmt.Errorf("%s: %w", where, err)
			}
		}
	}
	return all, nil
}

func (t *transcript) add(where, line string) error {
	if !strings.HasPrefix(line, " ") {
		command, err := parseCommand(line)
		t.moves = append(t.moves, &move{where: where, text: line, command: command})
		return err
	}
	if len(t.moves) == 0 {
		return fmt.Errorf("%q follows no request", line)
	}
	last := t.moves[len(t.moves)-1]
	switch word, rest := cutWord(line); word {
	case "refused":
		last.refusal = engine.Reason(rest)
	case "then":
		values, err := parseFields(rest)
		last.values = append(last.values, values)
		return err
	case "events":
		last.events = append(last.events, strings.Fields(rest)...)
	case "says":
		last.says = append(last.says, rest)
	default:
		return fmt.Errorf("%q is not an expectation", word)
	}
	return nil
}

func cutWord(line string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.TrimSpace(line), " ")
	return word, rest
}
