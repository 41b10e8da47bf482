package access

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/verbs"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// A Permission says who may make a call. The zero value lets nobody.
type Permission struct {
	// OfVerb means that the RPC is a game command. Any seat passes MayCall, and package permit checks
	// the command during its commit.
	OfVerb       bool
	groups       []apiv1.Callers
	namesSession bool
}

// PermissionFor reads an RPC's (callers) option. Any seat may call an RPC that is a verb.
func PermissionFor(rpc protoreflect.MethodDescriptor) Permission {
	p := Permission{
		groups:       proto.GetExtension(rpc.Options(), apiv1.E_Callers).([]apiv1.Callers),
		namesSession: rpc.Input().Fields().ByName("session_id") != nil,
	}
	isItsVerb := func(verb verbs.Verb) bool { return strings.EqualFold(verb.Name, string(rpc.Name())) }
	if len(p.groups) == 0 && slices.ContainsFunc(verbs.All, isItsVerb) {
		p.OfVerb, p.groups = true, []apiv1.Callers{apiv1.Callers_CALLERS_SPECTATORS}
	}
	return p
}

var leastRankIn = map[apiv1.Callers]rank{
	apiv1.Callers_CALLERS_DIRECTORS:  directors,
	apiv1.Callers_CALLERS_PLAYERS:    players,
	apiv1.Callers_CALLERS_SPECTATORS: spectators,
}

var kindIn = map[apiv1.Callers]Kind{
	apiv1.Callers_CALLERS_KEYS:   Key,
	apiv1.Callers_CALLERS_ADMINS: Admin,
	apiv1.Callers_CALLERS_PEOPLE: Person,
	apiv1.Callers_CALLERS_ANYONE: Anonymous,
}

func (c Caller) isIn(group apiv1.Callers) bool {
	if least, ok := leastRankIn[group]; ok {
		return c.hasRank(least)
	}
	if group == apiv1.Callers_CALLERS_OPERATORS {
		return c.Kind == Admin || c.Keyless
	}
	return c.Kind != Nobody && c.Kind == kindIn[group]
}

// TakesNoToken reports whether the call is for anyone, and so is made as Anonymous.
func (p Permission) TakesNoToken() bool {
	return slices.Contains(p.groups, apiv1.Callers_CALLERS_ANYONE)
}

func (p Permission) isForSeats() bool {
	return slices.ContainsFunc(p.groups, func(group apiv1.Callers) bool { return leastRankIn[group] != outsiders })
}

// NeedsSeat reports whether a person's right to the call depends on their seat in the session that it names.
func (p Permission) NeedsSeat() bool { return p.namesSession && p.isForSeats() }

// MayCall checks that the caller may make a call on a session, or on none if
// sessionID is empty.
func (c Caller) MayCall(p Permission, sessionID string) error {
	forSeats := p.isForSeats()
	switch {
	case c.Kind == Seat && forSeats && sessionID != "" && sessionID != c.Session:
		return fault.NoSession()
	case slices.ContainsFunc(p.groups, c.isIn):
		return nil
	case c.Seat != nil && forSeats:
		return c.DeniedByRole()
	case c.Kind == Person && forSeats:
		return fault.NoSession()
	case c.Kind == Seat:
		return Denied("denied.seatToken")
	case c.Kind == Admin:
		return Denied("denied.adminKey")
	case slices.Contains(p.groups, apiv1.Callers_CALLERS_ADMINS):
		return Denied("denied.manageTenants")
	case slices.Contains(p.groups, apiv1.Callers_CALLERS_OPERATORS):
		return Denied("denied.everyTenant")
	case c.Kind == Person:
		return Denied("denied.needsKey")
	default:
		return Denied("denied.needsPerson")
	}
}

// DeniedByRole returns the refusal of a call that needs a higher role than the caller's seat has.
func (c Caller) DeniedByRole() error {
	if c.IsPlayer() {
		return Denied("denied.directorOnly")
	}
	return Denied("denied.spectator")
}
