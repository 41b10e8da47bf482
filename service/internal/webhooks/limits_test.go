package webhooks

import "github.com/boonbane/boonbane/service/internal/access"

// noLimits is the ledger.Limits of a key.
type noLimits struct{}

func (noLimits) RunCommands(_, _ int, job func() error) error { return job() }
func (noLimits) AllowLog(access.Caller) error                 { return nil }
func (noLimits) ChargeLog(access.Caller, int64) func()        { return func() {} }
