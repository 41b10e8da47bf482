package main

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/marks"
)

// verbOf returns the case of Command that has an RPC's name, unless the RPC has marks of its own.
func (g *generator) verbOf(rpc *protogen.Method) *protogen.Field {
	cases := g.messages["boonbane.game.v1.Command"].Fields
	i := slices.IndexFunc(cases, func(field *protogen.Field) bool { return field.GoName == rpc.GoName })
	if i < 0 || len(markedCallers(rpc)) > 0 {
		return nil
	}
	return cases[i]
}

func markedCallers(rpc *protogen.Method) []apiv1.Callers {
	return proto.GetExtension(rpc.Desc.Options(), apiv1.E_Callers).([]apiv1.Callers)
}

// aboutVerb returns the comment of a verb's body, which cites its rule.
func (g *generator) aboutVerb(rpc *protogen.Method) string {
	if verb := g.verbOf(rpc); verb != nil && string(verb.Message.Desc.Name()) == rpc.GoName {
		return g.prose(verb.Message.Comments.Leading)
	}
	return ""
}

// callersOf returns the groups that may make a call under any house rules, and a Markdown list of
// who may call it.
func (g *generator) callersOf(rpc *protogen.Method) (groups []apiv1.Callers, text string) {
	groups = markedCallers(rpc)
	var houseRule string
	if verb := g.verbOf(rpc); verb != nil {
		m := marks.Read(verb.Desc)
		groups, houseRule = []apiv1.Callers{apiv1.Callers_CALLERS_DIRECTORS}, m.DirectorOnly.GetUnless()
		if m.PlayerUse != gamev1.PlayerUse_PLAYER_USE_UNSPECIFIED {
			groups[0] = apiv1.Callers_CALLERS_PLAYERS
		}
	}

	text = "**Who may call it**\n"
	for _, value := range g.enums["boonbane.api.v1.Callers"].Values {
		if slices.Contains(groups, apiv1.Callers(value.Desc.Number())) {
			text += "\n- " + g.prose(value.Comments.Leading)
		}
	}
	if houseRule != "" {
		text += fmt.Sprintf("\n- A player's seat, under the house rule `%s`.", camelCase(houseRule))
	}
	return groups, text
}

// aboutMarks returns a sentence that says who may set a field of a request, or who sees a field of
// a response.
func aboutMarks(field *protogen.Field, f form) string {
	m := marks.Read(field.Desc)
	switch only := m.DirectorOnly; {
	case f == response && m.Shown == gamev1.Shown_SHOWN_OF_PLAYERS:
		return "Players see it only of a player character."
	case f == response:
		return ""
	case only.GetUnless() != "":
		return fmt.Sprintf("Only the director can %s, but for the house rule `%s`.", only.GetTo(), camelCase(only.GetUnless()))
	case only != nil:
		return fmt.Sprintf("Only the director can %s.", only.GetTo())
	case m.PlayerUse == gamev1.PlayerUse_PLAYER_USE_ACTOR:
		return "A player's seat may name only its own characters."
	case strings.HasPrefix(m.PlayerUse.String(), "PLAYER_USE_SEEN_"):
		return "A player's seat may name only what players can see."
	}
	return ""
}
