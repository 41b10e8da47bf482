package access

import apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"

func (p Permission) Groups() []apiv1.Callers { return p.groups }
