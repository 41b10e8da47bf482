package backup

import (
	"errors"
	"fmt"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// An integrityCheck looks for damage in a session as it is copied, so that the operator
// learns of it while an earlier backup still has the session intact.
type integrityCheck struct {
	lastRevision int32
	cause        string
}

func (c *integrityCheck) addChunk(chunk store.LogChunk) {
	for _, block := range chunk.Blocks {
		if c.lastRevision = block.Last; block.Damaged {
			c.cause = fmt.Sprintf("its log cannot be read in the block that ends at revision %d", block.Last)
		}
	}
	for _, entry := range chunk.Entries {
		if c.lastRevision = entry.Revision; !codec.IsIntact(entry.Data) {
			c.cause = fmt.Sprintf("its log cannot be read at revision %d", entry.Revision)
		}
	}
}

// finish returns what is wrong with the session, or "".
func (c *integrityCheck) finish(state store.SessionState) string {
	for _, value := range state.Fields {
		if !codec.IsIntact(value) {
			return "part of its state does not match its checksum"
		}
	}
	head := &storagev1.Head{}
	switch err := codec.Decode(state.Head, head); {
	case errors.Is(err, codec.ErrTooNew): // A newer replica wrote it, so only the checksums can be verified.
	case err != nil:
		return "its head does not match its checksum"
	case int(head.GetFields()) != len(state.Fields):
		return "part of its state is missing"
	case head.GetRevision() != c.lastRevision:
		return fmt.Sprintf("its log ends at revision %d of %d", c.lastRevision, head.GetRevision())
	}
	return c.cause
}
