package admission

import (
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
)

// reserveMemory moves the reservation that the transport opened to the caller's share of the budget.
// If that share is used up, it refuses the call before the request is read.
func (a *Controller) reserveMemory(method *rpc.Method, next handler) handler {
	if !method.IsUnary() {
		return func(c *Call) error {
			release, err := a.reserveForStream(c)
			defer release()
			if err != nil {
				return err
			}
			return next(c)
		}
	}
	readOnly := method.OnlyReads()
	return func(c *Call) error {
		owner, reservation := ownerOf(c.Caller), budget.From(c.ctx)
		defer useConnection(c, owner)()
		reservation.Assign(owner, a.meterOf(c, readOnly))
		if err := reservation.Take(limit.CallBytes); err != nil {
			return err
		}
		return next(c)
	}
}

// reserveForStream returns before the stream is served, which keeps its frame off the stack of
// every waiting watch. release must be called even after an error.
func (a *Controller) reserveForStream(c *Call) (release func(), err error) {
	owner, reservation := ownerOf(c.Caller), budget.From(c.ctx)
	done, slot := useConnection(c, owner), a.config.Streams.Open(owner)
	// Only a stream's costliest job counts against its caller's rate, and only when the stream ends. A
	// client opens several streams at once, and cannot control how many changes other players cause.
	largest := 0
	reservation.Assign(owner, func(work int) error {
		largest = max(largest, work)
		return nil
	})
	release = func() {
		slot.Release()
		a.rates.chargeWork(c.Caller, largest)
		done()
	}
	if err := slot.Take(1); err != nil {
		return release, err
	}
	return release, reservation.Take(0) // checks that the headers, already counted, fit the share
}

// useConnection keeps an authenticated caller's connection from being closed as idle, until done is called.
func useConnection(c *Call, owner budget.Owner) (done func()) {
	if owner.Tenant == "" {
		return func() {}
	}
	return conn.From(c.ctx).Use()
}

// meterOf counts a unary call's CPU work against its caller's rate. It can refuse only the call's
// first job. For a method that writes, it refuses nothing once the request has been decoded, because
// the write may have been applied.
func (a *Controller) meterOf(c *Call, readOnly bool) budget.Meter {
	var begun atomic.Bool // A list reads several logs concurrently.
	return func(work int) error {
		if c.request != nil && !readOnly || begun.Swap(true) {
			a.rates.chargeWork(c.Caller, work)
			return nil
		}
		return a.rates.allowWork(c.Caller, work)
	}
}

// ownerOf returns whose share of the budget a call uses. The names that begin with a dot cannot
// collide with a tenant's or a session's id.
func ownerOf(c access.Caller) budget.Owner {
	switch {
	case c.Kind == access.Admin:
		return budget.Owner{Tenant: ".admin"}
	case c.Kind == access.Anonymous:
		return budget.Owner{Table: "anonymous"}
	case c.Kind == access.Person:
		return budget.Owner{Tenant: c.Tenant, Table: "." + c.UserID}
	case c.Seat != nil:
		return budget.Owner{Tenant: c.Tenant, Table: c.Session, Caller: c.Seat.GetId()}
	default:
		return budget.Owner{Tenant: c.Tenant}
	}
}

// Run does a CPU-bound job of the given cost. See [budget.Reservation.Work].
func (c *Call) Run(cost int, job func() error) error {
	return budget.From(c.ctx).Work(c.ctx, cost, job)
}

// RunCommands implements [ledger.Limits].
func (c *Call) RunCommands(commands, characters int, job func() error) error {
	return c.Run(CommandCost(commands, characters), job)
}

// CommandCost returns the most that some commands can cost, which is when each touches every character.
func CommandCost(commands, characters int) int {
	const perCommand, perCharacter = 512, 144
	return commands * (perCommand + perCharacter*characters)
}

// ReserveDecoded reserves the memory that an encoded message inside a request will take once
// decoded, and applies the request's limits to it.
func (c *Call) ReserveDecoded(wire []byte, message protoreflect.MessageDescriptor) error {
	shape, err := limit.Measure(c.ctx, wire, message)
	if err != nil {
		return err
	}
	return budget.From(c.ctx).Take(shape.Heap())
}

// ReserveEntries reserves the memory of decoded log entries that have so many bytes when stored.
func (c *Call) ReserveEntries(bytes int) error {
	return budget.From(c.ctx).Take(budget.PageGrowth * bytes)
}

// Mark returns a function that releases the memory that the call has reserved since.
func (c *Call) Mark() (release func()) { return budget.From(c.ctx).Mark() }
