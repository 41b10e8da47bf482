version: v2
inputs:
  - directory: proto
plugins:
  - local: [go, tool, protoc-gen-go]
    out: .
    opt: module=github.com/boonbane/boonbane
  - local: [go, tool, protoc-gen-go-vtproto]
    out: .
    opt: [module=github.com/boonbane/boonbane, features=marshal+unmarshal+size+clone+equal]
    exclude_types: [boonbane.api.v1] # see buf.gen.api.yaml
  - local: [go, tool, protoc-gen-go-grpc]
    out: .
    opt: module=github.com/boonbane/boonbane
  - local: [go, tool, protoc-gen-grpc-gateway]
    out: .
    opt: module=github.com/boonbane/boonbane
  - local: [go, run, ./internal/tools/openapi]
    out: .
    strategy: all
  - local: [go, run, ./internal/tools/protoc-gen-verbs]
    out: .
    strategy: all
  - local: [go, run, ./internal/tools/protoc-gen-jsonwriter]
    out: .
    strategy: all
  - local: [go, run, ./internal/tools/protoc-gen-shown]
    out: .
    strategy: all
