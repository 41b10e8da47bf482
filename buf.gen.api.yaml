# The API's messages get only vtprotobuf's encoder. Requests are decoded by the protobuf library, which checks UTF-8.
version: v2
inputs:
  - directory: proto
    paths: [proto/boonbane/api]
plugins:
  - local: [go, tool, protoc-gen-go-vtproto]
    out: .
    opt: [module=github.com/boonbane/boonbane, features=marshal+size]
