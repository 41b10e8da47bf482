version: v2
modules:
  - path: proto
    lint:
      use: [STANDARD, COMMENTS]
      ignore_only:
        ENUM_VALUE_PREFIX: [proto/boonbane/api/v1/errors.proto] # its names are the reasons as they are sent
    breaking:
      use: [FILE]
      except: [RPC_SAME_IDEMPOTENCY_LEVEL] # not on the wire, and released.binpb has none; a test of package rpc checks each
  # Printed by tools/generate.sh from the Go modules, and not committed.
  - path: .protodeps
    lint:
      use: [MINIMAL]
      ignore: [.protodeps]
