package fieldmask

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

func TestApply(t *testing.T) {
	tenant := func(name string, sessions, calls uint32) *apiv1.Tenant {
		return &apiv1.Tenant{Name: name, Quotas: &apiv1.Quotas{MaxSessions: sessions, CallsPerSecond: calls}}
	}
	expiring := func(seconds int64, nanos int32) *apiv1.Seat {
		return &apiv1.Seat{ExpireTime: &timestamppb.Timestamp{Seconds: seconds, Nanos: nanos}}
	}
	for name, c := range map[string]struct {
		dst, src, want proto.Message
		paths, unknown string
	}{
		"no mask merges what is set":  {tenant("a", 1, 2), tenant("", 3, 0), tenant("a", 3, 2), "", ""},
		"a path can clear":            {tenant("a", 1, 2), tenant("", 0, 0), tenant("", 0, 2), "name quotas.max_sessions", ""},
		"a path replaces a message":   {tenant("a", 1, 2), tenant("b", 3, 0), tenant("a", 3, 0), "quotas", ""},
		"unknown paths are returned":  {tenant("a", 1, 2), tenant("b", 3, 4), tenant("a", 1, 2), "nme name.x quotas.x", "nme name.x quotas.x"},
		"output-only fields stay":     {&apiv1.Seat{Id: "a"}, &apiv1.Seat{Id: "b"}, &apiv1.Seat{Id: "a"}, "id", ""},
		"a time is replaced whole":    {expiring(1, 500), expiring(2, 0), expiring(2, 0), "", ""},
		"a time has no path under it": {expiring(1, 0), expiring(2, 0), expiring(1, 0), "expire_time.seconds", "expire_time.seconds"},
	} {
		unknown := Apply(c.dst, c.src, strings.Fields(c.paths))
		if !proto.Equal(c.dst, c.want) || !slices.Equal(unknown, strings.Fields(c.unknown)) {
			t.Errorf("%s: got %v, with unknown paths %q", name, c.dst, unknown)
		}
	}
}
