package main

import (
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

type enum interface {
	~int32
	protoreflect.Enum
	fmt.Stringer
}

// A choice is an argument that names a value of one of the API's enums.
type choice[E enum] struct{ value E }

// UnmarshalText accepts a value's short or full name in any letter case, or a die's number of sides.
func (c *choice[E]) UnmarshalText(text []byte) error {
	given := dashed(strings.TrimSpace(string(text)))
	_, isDie := any(c.value).(gamev1.Die)

	var names []string
	values := c.value.Descriptor().Values()
	for i := 1; i < values.Len(); i++ { // the first is UNSPECIFIED
		value := E(values.Get(i).Number())
		if given == shortName(value) || given == dashed(value.String()) || isDie && given == strconv.Itoa(int(value)) {
			c.value = value
			return nil
		}
		names = append(names, shortName(value))
	}
	return fmt.Errorf("%q is not one of %s", text, strings.Join(names, ", "))
}

// shortName returns an enum value's name on the command line: SHIFT_RULE_ABILITY_FIRST is ability-first.
func shortName[E enum](value E) string {
	prefix := strings.TrimSuffix(E(0).String(), "UNSPECIFIED")
	return dashed(strings.TrimPrefix(value.String(), prefix))
}

func dashed(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }
