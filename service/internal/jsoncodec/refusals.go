package jsoncodec

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
)

func invalid(path string, description fact.Sentence, facts ...fact.Fact) error {
	return fault.RefuseField(engine.InvalidRequest, cmp.Or(path, "body"), description, facts...)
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
