package jsoncodec

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// A fieldPath says where a value is in a body. It is turned into text only for an error.
type fieldPath []step

// A step is a key or, if index is not negative, a place in a list.
type step struct {
	key   string
	index int
}

func (p fieldPath) field(key string) fieldPath { return append(p, step{key, -1}) }
func (p fieldPath) item(index int) fieldPath   { return append(p, step{index: index}) }

func (p fieldPath) String() (text string) {
	for _, step := range p {
		switch {
		case step.index >= 0:
			text += "[" + strconv.Itoa(step.index) + "]"
		case text == "":
			text = fact.Clip(step.key)
		default:
			text += "." + fact.Clip(step.key)
		}
	}
	return text
}

func invalid(path fieldPath, description fact.Sentence, facts ...fact.Fact) error {
	return fault.RefuseField(engine.InvalidRequest, cmp.Or(path.String(), "body"), description, facts...)
}

// refusals is a list of field errors.
type refusals []*engine.Refusal

func (f refusals) Error() string { return f[0].Error() }

func (f refusals) with(err error) refusals {
	if one, ok := errors.AsType[*engine.Refusal](err); ok {
		return append(f, one)
	}
	more, _ := errors.AsType[refusals](err)
	return append(f, more...)
}

// refusal merges the list into one error. The metadata keys of the nth get the suffix n, from 2.
func (f refusals) refusal() error {
	if len(f) == 0 {
		return nil
	}
	all := f[0]
	for i, next := range f[1:] {
		all.Message += "; " + next.Message
		all.Violations = append(all.Violations, next.Violations...)
		for key, value := range next.Facts {
			all.Facts[key+strconv.Itoa(i+2)] = value
		}
	}
	return all
}
