package handlers

import (
	"context"
	"regexp"
	"slices"

	"google.golang.org/grpc/metadata"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// returnMinimal finds the preference in a Prefer header, which may list others (RFC 7240).
var returnMinimal = regexp.MustCompile(`(?i)(^|,)\s*return\s*=\s*(minimal|"minimal")\s*($|[,;])`)

// asPreferred applies Prefer: return=minimal, which leaves only a change's revision and cursor.
func asPreferred(ctx context.Context, change *gamev1.Change) *gamev1.Change {
	if change == nil || !slices.ContainsFunc(metadata.ValueFromIncomingContext(ctx, "prefer"), returnMinimal.MatchString) {
		return change
	}
	_ = callOf(ctx).SetHeader(metadata.Pairs("preference-applied", "return=minimal")) // fails only if the caller has gone
	return &gamev1.Change{Revision: change.GetRevision(), Cursor: change.GetCursor()}
}
