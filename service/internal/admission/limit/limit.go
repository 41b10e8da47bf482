// Package limit holds the limits on a request that every transport enforces.
package limit

import (
	"strconv"
	"time"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// Stall is how long a client may take to send a request, and how long a stream
// may wait on a client that neither sends nor reads.
const Stall = 30 * time.Second

// HeaderBytes bounds a request's headers, its URL included.
const HeaderBytes = 64 << 10

// ReadBytes is the most that is read of a request that is refused, since some HTTP clients read no
// response until they have sent the whole body. Past this, the connection is closed. It is also
// grpc-go's limit on a message.
const ReadBytes = 8 << 20

// LargestRequestBytes is the most that RequestBytes returns.
const LargestRequestBytes = 4 << 20

// RequestBytes returns the size of the largest request that a method takes. An
// import has no limit as a whole: this one is for each of its messages.
func RequestBytes(fullMethod string) int {
	switch fullMethod {
	case apiv1.EngineService_Evaluate_FullMethodName, apiv1.SessionService_ImportSession_FullMethodName:
		return LargestRequestBytes
	default:
		return 1 << 20
	}
}

// TooLarge refuses a request that is past RequestBytes.
func TooLarge(fullMethod string) error {
	return fault.Refuse(engine.LimitExceeded,
		"The request is past the size limit of %s. Send less at a time.", Bytes(RequestBytes(fullMethod)))
}

// Bytes returns the "limit" fact of a refusal, for a whole number of MiB.
func Bytes(limit int) fact.Fact {
	return fact.Worded("limit", strconv.Itoa(limit), strconv.Itoa(limit>>20)+" MiB")
}

// Objects bounds the messages in a request. An empty one takes two bytes to send
// and hundreds to hold, so they are counted before decoding.
const Objects = 250_000

// TooManyObjects refuses a request that is past Objects.
func TooManyObjects() error {
	return fault.Refuse(engine.LimitExceeded, "The request is past the limit of %s objects in all. Send less at a time.", fact.Number("limit", Objects))
}
