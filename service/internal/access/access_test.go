package access

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/verbs"
	"github.com/boonbane/boonbane/service/internal/view"
)

func eachRPC(visit func(protoreflect.MethodDescriptor)) {
	protoregistry.GlobalFiles.RangeFilesByPackage("boonbane.api.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				visit(service.Methods().Get(j))
			}
		}
		return true
	})
}

func seated(role apiv1.Role) Caller {
	return Caller{Kind: Seat, Tenant: "t", Session: "s", Seat: &storagev1.Seat{Role: int32(role), TokenHash: []byte{byte(role)}}}
}

func TestEveryRPCIsMarked(t *testing.T) {
	eachRPC(func(rpc protoreflect.MethodDescriptor) {
		if len(PermissionFor(rpc).groups) == 0 {
			t.Errorf("nobody may call %s until it has (callers), or a verb of its name", rpc.FullName())
		}
	})
}

func TestAnRPCWithNoMarkIsDenied(t *testing.T) {
	unmarked := PermissionFor(grpc_health_v1.File_grpc_health_v1_health_proto.Services().Get(0).Methods().Get(0))
	for _, caller := range []Caller{{Kind: Key, Tenant: "t"}, seated(apiv1.Role_ROLE_DIRECTOR)} {
		if caller.MayCall(unmarked, "s") == nil {
			t.Errorf("%v may call it", caller)
		}
	}
}

func TestACallerOfNoKnownKindOrRoleCanDoNothing(t *testing.T) {
	director := seated(apiv1.Role_ROLE_DIRECTOR)
	kindless := director
	kindless.Kind = Nobody
	step, err := engine.New(&gamev1.Session{Characters: []*gamev1.Character{{Id: "ines"}}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, caller := range map[string]Caller{"the zero value": {}, "a tenant alone": {Tenant: "t"}, "a seat with no kind": kindless, "a later release's role": seated(99)} {
		eachRPC(func(rpc protoreflect.MethodDescriptor) {
			if caller.MayCall(PermissionFor(rpc), "s") == nil {
				t.Errorf("%s may call %s", name, rpc.Name())
			}
		})
		for _, verb := range verbs.All {
			move := engine.NewMove(verb.Command(verb.Samples("ines")[0]))
			if caller.MayApply(step.State, move) == nil || caller.MayHear(step.State, move, &storagev1.Entry{}) == nil {
				t.Errorf("%s may %s, or hear of it", name, verb.Name)
			}
		}
		if caller.View() != view.Players || caller.MayActFor(step.State, "ines") == nil {
			t.Errorf("%s sees secrets, or may act for a character", name)
		}
	}
	if _, err := kindless.ResolveSeat(map[string]*storagev1.Seat{"": director.Seat}); err == nil {
		t.Error("a caller with no kind is found among the seats")
	}
}

func TestAFieldWithNoMarkIsDeniedToPlayers(t *testing.T) {
	var u usage
	u.addFields((&gamev1.SoakChance{Stress: 1}).ProtoReflect()) // Nothing of a character's memory is marked.
	if mayUse(grantedAnywhere, u.reserved...) == nil {
		t.Error("a player may set it")
	}
}

func TestParseKeys(t *testing.T) {
	const secret = "sixteen-letters!"
	for spec, want := range map[string]string{secret: DefaultTenant, "guild:" + secret: "guild", " guild: " + secret + "\n": "guild"} {
		keys, err := ParseKeys([]string{spec})
		if tenant, _ := keys.Tenant(secret); err != nil || tenant != want {
			t.Errorf("%q: got tenant %q and %v, want %q", spec, tenant, err, want)
		}
		if _, ok := keys.Tenant(secret[1:]); ok {
			t.Errorf("%q: part of the secret passes", spec)
		}
	}
	for _, specs := range [][]string{{""}, {secret[1:]}, {"guild:" + secret[1:]}, {":" + secret}, {"a b:" + secret}, {"a:" + secret, "b:" + secret}} {
		if _, err := ParseKeys(specs); err == nil || strings.Contains(err.Error(), secret[1:]) {
			t.Errorf("%q: got %v, want an error that does not repeat the secret", specs, err)
		}
	}
}

func TestASeatGetsABurstOf100AndThen50ASecond(t *testing.T) {
	throttle := NewThrottle(0)
	synctest.Test(t, func(t *testing.T) {
		for _, step := range []struct {
			wait time.Duration
			want int
		}{{0, 100}, {0, 0}, {20 * time.Millisecond, 1}, {time.Second, 50}, {time.Hour, 100}} {
			time.Sleep(step.wait)
			got := 0
			for got < 1000 && throttle.Call(seated(apiv1.Role_ROLE_DIRECTOR)) == nil {
				got++
			}
			if got != step.want {
				t.Errorf("after %v, %d calls passed, want %d", step.wait, got, step.want)
			}
		}
	})
}
