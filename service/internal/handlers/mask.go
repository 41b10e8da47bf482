package handlers

import (
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/fieldmask"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// applyMask is [fieldmask.Apply], with a refusal for an unknown path.
func applyMask(dst, src proto.Message, paths []string) error {
	if unknown := fieldmask.Apply(dst, src, paths); unknown != nil {
		return fault.RefuseField(engine.InvalidRequest, "updateMask", "%s is not a field that can be edited", fact.Quoted("path", unknown[0]))
	}
	return nil
}
