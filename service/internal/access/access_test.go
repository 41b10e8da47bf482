package access_test

import (
	"testing"

	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/verbs"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/permit"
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

func seated(role apiv1.Role) access.Caller {
	return access.Caller{Kind: access.Seat, Tenant: "t", Session: "s", Seat: &storagev1.Seat{Role: int32(role), TokenHash: []byte{byte(role)}}}
}

func TestEveryRPCIsMarked(t *testing.T) {
	eachRPC(func(rpc protoreflect.MethodDescriptor) {
		if len(access.PermissionFor(rpc).Groups()) == 0 {
			t.Errorf("nobody may call %s until it has (callers), or a verb of its name", rpc.FullName())
		}
	})
}

func TestAnRPCWithNoMarkIsDenied(t *testing.T) {
	unmarked := access.PermissionFor(grpc_health_v1.File_grpc_health_v1_health_proto.Services().Get(0).Methods().Get(0))
	for _, caller := range []access.Caller{{Kind: access.Key, Tenant: "t"}, seated(apiv1.Role_ROLE_DIRECTOR)} {
		if caller.MayCall(unmarked, "s") == nil {
			t.Errorf("%v may call it", caller)
		}
	}
}

func TestACallerOfNoKnownKindOrRoleCanDoNothing(t *testing.T) {
	director := seated(apiv1.Role_ROLE_DIRECTOR)
	kindless := director
	kindless.Kind = access.Nobody
	step, err := engine.New(&gamev1.Session{Characters: []*gamev1.Character{{Id: "ines"}}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, caller := range map[string]access.Caller{"the zero value": {}, "a tenant alone": {Tenant: "t"}, "a seat with no kind": kindless, "a later release's role": seated(99)} {
		eachRPC(func(rpc protoreflect.MethodDescriptor) {
			if caller.MayCall(access.PermissionFor(rpc), "s") == nil {
				t.Errorf("%s may call %s", name, rpc.Name())
			}
		})
		for _, verb := range verbs.All {
			move := engine.NewMove(verb.Command(verb.Samples("ines")[0]))
			if permit.MayApply(caller, step.State, move) == nil || permit.MayReplay(caller, step.State, move, &storagev1.Entry{}) == nil {
				t.Errorf("%s may %s, or hear of it", name, verb.Name)
			}
		}
		if caller.View() != view.Players || permit.MayActFor(caller, step.State, "ines") == nil {
			t.Errorf("%s sees secrets, or may act for a character", name)
		}
	}
	if _, err := kindless.ResolveSeat(map[string]*storagev1.Seat{"": director.Seat}); err == nil {
		t.Error("a caller with no kind is found among the seats")
	}
}
