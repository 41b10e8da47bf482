// Package fault is the one place where an error becomes a google.rpc.Status.
package fault

import (
	"context"
	"errors"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	spb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/service/internal/store"
)

// The reasons that the service adds to the engine's.
const (
	SessionNotFound     engine.Reason = "SESSION_NOT_FOUND"
	SessionUnreadable   engine.Reason = "SESSION_UNREADABLE"
	RevisionMismatch    engine.Reason = "REVISION_MISMATCH"
	PlayMovedOn         engine.Reason = "PLAY_MOVED_ON"
	RequestIDReused     engine.Reason = "REQUEST_ID_REUSED"
	Unauthenticated     engine.Reason = "UNAUTHENTICATED"
	PermissionDenied    engine.Reason = "PERMISSION_DENIED"
	RateLimited         engine.Reason = "RATE_LIMITED"
	QuotaExceeded       engine.Reason = "QUOTA_EXCEEDED"
	LastDirector        engine.Reason = "LAST_DIRECTOR"
	RollCalled          engine.Reason = "ROLL_CALLED"
	TenantNotEmpty      engine.Reason = "TENANT_NOT_EMPTY"
	IdentityUnavailable engine.Reason = "IDENTITY_UNAVAILABLE"
	Overloaded          engine.Reason = "OVERLOADED"
	StoreUnavailable    engine.Reason = "STORE_UNAVAILABLE"
	ShuttingDown        engine.Reason = "SHUTTING_DOWN"
	Internal            engine.Reason = "INTERNAL"
)

// ErrOverloaded means that the replica has no memory for a call, or none in its caller's share.
// Status makes it OVERLOADED.
var ErrOverloaded = errors.New("the replica has no room for the call")

// domain is the ErrorInfo domain of every reason.
const domain = "boonbane"

// codeOf maps reasons to gRPC codes. Any other reason comes from a game rule, and is FAILED_PRECONDITION.
var codeOf = map[engine.Reason]codes.Code{
	engine.InvalidRequest: codes.InvalidArgument,
	engine.LimitExceeded:  codes.InvalidArgument,
	engine.NotFound:       codes.NotFound,
	engine.AlreadyExists:  codes.AlreadyExists,
	SessionNotFound:       codes.NotFound,
	SessionUnreadable:     codes.DataLoss,
	RevisionMismatch:      codes.Aborted,
	PlayMovedOn:           codes.Aborted,
	RequestIDReused:       codes.InvalidArgument,
	Unauthenticated:       codes.Unauthenticated,
	PermissionDenied:      codes.PermissionDenied,
	RateLimited:           codes.ResourceExhausted,
	QuotaExceeded:         codes.ResourceExhausted,
	LastDirector:          codes.FailedPrecondition,
	RollCalled:            codes.FailedPrecondition,
	TenantNotEmpty:        codes.FailedPrecondition,
	IdentityUnavailable:   codes.Unavailable,
	StoreUnavailable:      codes.Unavailable,
	Overloaded:            codes.Unavailable,
	ShuttingDown:          codes.Unavailable,
	Internal:              codes.Internal,
}

// Status converts err to the status that a caller gets. It never includes the text of an unexpected
// or store error, which may name addresses and paths.
func Status(err error) *status.Status {
	if errors.Is(err, ErrOverloaded) {
		err = Later(time.Second, Refuse(Overloaded, "The server has too much to do, and has not acted on this call. Wait a moment and send it again."))
	}
	if wait, ok := errors.AsType[retryable](err); ok {
		return toStatus(wait.refusal, &errdetails.RetryInfo{RetryDelay: durationpb.New(wait.after)})
	}
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok {
		return toStatus(refusal)
	}
	if known, ok := status.FromError(err); ok {
		return known
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return toStatus(NoSession())
	case errors.Is(err, store.ErrDamaged):
		return toStatus(Refuse(SessionUnreadable,
			"This session's stored data is damaged, and has been left as it is. Restore it from a backup, or delete it."))
	case errors.Is(err, context.Canceled):
		return status.FromContextError(context.Canceled)
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, context.DeadlineExceeded):
		return toStatus(Refuse(StoreUnavailable,
			"The store is unreachable or full, so the outcome is unknown. Send the request again with the same requestId."))
	default:
		return toStatus(Refuse(Internal, "The server failed on this call. Its log has the cause."))
	}
}

// NoSession is the error both for a session that does not exist and for one that
// the caller may not see, so that it does not reveal which.
func NoSession() *engine.Refusal {
	return Refuse(SessionNotFound, "missing.session")
}

// Throttled refuses a call that may be sent again after the given time.
func Throttled(retryAfter time.Duration, message string) error {
	return Later(retryAfter, &engine.Refusal{Reason: RateLimited, Message: message})
}

// Later attaches a retry delay to a refusal, which Status sends as RetryInfo.
func Later(retryAfter time.Duration, refusal *engine.Refusal) error {
	return retryable{refusal, retryAfter}
}

type retryable struct {
	refusal *engine.Refusal
	after   time.Duration
}

func (p retryable) Error() string { return p.refusal.Error() }
func (p retryable) Unwrap() error { return p.refusal }

// ReasonOf returns the reason that a status carries, if any.
func ReasonOf(s *status.Status) engine.Reason {
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return engine.Reason(info.GetReason())
		}
	}
	return ""
}

// IsOurs reports whether a status is a failure of the server or its store. It is false for the
// caller's errors, and for OVERLOADED and SHUTTING_DOWN.
func IsOurs(s *status.Status) bool {
	switch s.Code() {
	case codes.Internal, codes.DataLoss, codes.Unknown, codes.Unavailable:
		return ReasonOf(s) != ShuttingDown && ReasonOf(s) != Overloaded
	default:
		return false
	}
}

func toStatus(refusal *engine.Refusal, more ...proto.Message) *status.Status {
	return fit(refusal, func(part *engine.Refusal) *status.Status { return statusOf(part, more) })
}

func statusOf(refusal *engine.Refusal, more []proto.Message) *status.Status {
	code, ok := codeOf[refusal.Reason]
	if !ok {
		code = codes.FailedPrecondition
	}
	details := append([]proto.Message{&errdetails.ErrorInfo{Reason: string(refusal.Reason), Domain: domain, Metadata: refusal.Facts}}, more...)
	if len(refusal.Violations) > 0 {
		bad := &errdetails.BadRequest{}
		for _, v := range refusal.Violations {
			bad.FieldViolations = append(bad.FieldViolations,
				&errdetails.BadRequest_FieldViolation{Field: v.Field, Description: v.Description})
		}
		details = append(details, bad)
	}
	result := &spb.Status{Code: int32(code), Message: refusal.Message}
	for _, detail := range details {
		// Deterministic, so that equal refusals have identical bytes.
		if packed := new(anypb.Any); anypb.MarshalFrom(packed, detail, proto.MarshalOptions{Deterministic: true}) == nil {
			result.Details = append(result.Details, packed)
		}
	}
	return status.FromProto(result)
}
