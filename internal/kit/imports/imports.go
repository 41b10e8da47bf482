// Package imports prints the third-party protos that ours need, from the descriptors
// compiled into their Go modules. So buf needs no schema registry, and no one else's
// source is committed.
package imports

import (
	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"github.com/jhump/protoreflect/v2/protoprint"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const notice = "// Printed from its descriptor, and so without comments. It is not Boonbane's work, and stays under its\n" +
	"// authors' licence: BSD-3-Clause for google/protobuf, and Apache-2.0 for the rest of google/ and for buf/.\n\n"

// Needed lists the imported files that buf does not have built in.
var Needed = []protoreflect.FileDescriptor{
	validate.File_buf_validate_validate_proto,
	annotations.File_google_api_annotations_proto,
	annotations.File_google_api_field_behavior_proto,
	annotations.File_google_api_http_proto,
}

// Print returns the text of each file, by its import path.
func Print(files []protoreflect.FileDescriptor) (map[string]string, error) {
	sources := map[string]string{}
	for _, file := range files {
		text, err := new(protoprint.Printer).PrintProtoToString(file)
		if err != nil {
			return nil, err
		}
		sources[file.Path()] = notice + text
	}
	return sources, nil
}
