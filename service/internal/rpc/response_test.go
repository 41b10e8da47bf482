package rpc

import (
	"slices"
	"testing"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

func TestAMethodIsReadOnlyIfItsRouteIsAGet(t *testing.T) {
	// The first two take a body, and the others have no annotation.
	alsoReadOnly := []protoreflect.Name{"Evaluate", "PreviewAction", "ExportSession", "ExportStory", "DownloadBackup"}
	readOnly := 0
	protoregistry.GlobalFiles.RangeFilesByPackage("boonbane.api.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			for j, methods := 0, file.Services().Get(i).Methods(); j < methods.Len(); j++ {
				method := &Method{Descriptor: methods.Get(j)}
				rule := proto.GetExtension(method.Descriptor.Options(), annotations.E_Http).(*annotations.HttpRule)
				want := rule.GetGet() != "" || slices.Contains(alsoReadOnly, method.Descriptor.Name())
				if method.OnlyReads() != want {
					t.Errorf("%s: OnlyReads is %t; check its idempotency_level", method.Descriptor.FullName(), !want)
				} else if want {
					readOnly++
				}
			}
		}
		return true
	})
	if readOnly == 0 {
		t.Error("found no read-only method")
	}
}
