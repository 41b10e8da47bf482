package client

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// An Error is a call that failed. Branch on Reason, and show Message.
//
// It also works with [status.Code], and with [errors.Is] for a context's or a [TokenSource]'s error.
type Error struct {
	// Reason is why the call was refused. It is unspecified if the server did not respond, or gave
	// a reason that is newer than this package.
	Reason apiv1.ErrorReason
	// Message explains the failure in a sentence.
	Message string
	// Metadata has each name and number in Message.
	Metadata map[string]string
	// Violations says what is wrong with each field of an invalid request.
	Violations []*errdetails.BadRequest_FieldViolation
	// RetryAfter is how long the server asked the caller to wait, or 0.
	RetryAfter time.Duration

	// MayHaveApplied is true if the call is a write, and the outcome of any attempt at it is unknown.
	// Send it again with RequestID or, if that is empty, read to see what happened.
	MayHaveApplied bool
	// RequestID is the id that the request was sent with, if it takes one.
	RequestID string

	status *status.Status
	cause  error
}

// Error returns the reason, or else the gRPC code, and the message.
func (e *Error) Error() string {
	var kind fmt.Stringer = e.Reason
	if !e.hasReason() {
		kind = e.status.Code()
	}
	return fmt.Sprintf("boonbane: %s: %s", kind, e.Message)
}

// GRPCStatus returns the status of the last attempt, with all its details.
func (e *Error) GRPCStatus() *status.Status { return e.status }

// Unwrap returns the error of the context or the token source, if one caused the failure.
func (e *Error) Unwrap() error { return e.cause }

func fromStatus(s *status.Status) *Error {
	e := &Error{Message: s.Message(), status: s}
	for _, detail := range s.Details() {
		switch detail := detail.(type) {
		case *errdetails.ErrorInfo:
			e.Reason = apiv1.ErrorReason(apiv1.ErrorReason_value[detail.GetReason()])
			e.Metadata = detail.GetMetadata()
		case *errdetails.BadRequest:
			e.Violations = detail.GetFieldViolations()
		case *errdetails.RetryInfo:
			e.RetryAfter = detail.GetRetryDelay().AsDuration()
		}
	}
	switch s.Code() {
	case codes.Canceled:
		e.cause = context.Canceled
	case codes.DeadlineExceeded:
		e.cause = context.DeadlineExceeded
	}
	return e
}

// localRefusal returns the error for a request that the client refuses to send.
func localRefusal(code codes.Code, reason apiv1.ErrorReason, message string) *Error {
	return &Error{Reason: reason, Message: message, status: status.New(code, message)}
}

func (e *Error) hasReason() bool { return e.Reason != apiv1.ErrorReason_ERROR_REASON_UNSPECIFIED }

// transient reports whether a later attempt may succeed.
func (e *Error) transient() bool {
	switch e.status.Code() {
	case codes.Unavailable, codes.DeadlineExceeded:
		return true
	case codes.Internal, codes.Unknown, codes.Canceled:
		// gRPC uses these, with no reason, for a stream that a proxy reset or cut short.
		return !e.hasReason()
	default:
		return e.Reason == apiv1.ErrorReason_RATE_LIMITED
	}
}

// outcomeUnknown reports whether a request that was sent, and failed with e, may have been applied.
func (e *Error) outcomeUnknown() bool {
	switch e.status.Code() {
	case codes.Unavailable:
		return e.Reason != apiv1.ErrorReason_OVERLOADED && e.Reason != apiv1.ErrorReason_IDENTITY_UNAVAILABLE
	case codes.DeadlineExceeded, codes.Internal, codes.Unknown, codes.Canceled:
		return true
	case codes.ResourceExhausted:
		return !e.hasReason() // gRPC's own limit, which the response may have passed
	default:
		return false
	}
}
