// Package kit packs all that a client in another language is generated from: the protos
// with their imports, buf's configuration, the OpenAPI document and the rules that both cite.
package kit

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	_ "embed" // for buf's configuration
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/boonbane/boonbane/docs"
	"github.com/boonbane/boonbane/gen"
	"github.com/boonbane/boonbane/internal/kit/imports"
	"github.com/boonbane/boonbane/proto"
)

const folder = "boonbane-kit/"

var (
	//go:embed config/buf.yaml
	bufYAML string
	//go:embed config/buf.gen.yaml
	bufGenYAML string
)

var thirdParty = append(slices.Clip(imports.Needed),
	// A client reads an error with these.
	status.File_google_rpc_status_proto,
	errdetails.File_google_rpc_error_details_proto,
	// Linux distributions ship protoc without these, and protoc 3.21's descriptor.proto lacks
	// debug_redact.
	anypb.File_google_protobuf_any_proto,
	descriptorpb.File_google_protobuf_descriptor_proto,
	durationpb.File_google_protobuf_duration_proto,
	fieldmaskpb.File_google_protobuf_field_mask_proto,
	timestamppb.File_google_protobuf_timestamp_proto,
)

// Archive returns the kit as a gzipped tar of one folder. It is packed when first asked for.
var Archive = sync.OnceValues(func() (string, error) {
	files, err := contents()
	if err != nil {
		return "", err
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// ModTime is now, so that a build tool that compares mtimes sees a later release's files as
		// newer.
		header := &tar.Header{Name: folder + name, Mode: 0o644, Size: int64(len(files[name])), ModTime: time.Now().Truncate(time.Second)}
		if err := archive.WriteHeader(header); err != nil {
			return "", err
		}
		if _, err := archive.Write([]byte(files[name])); err != nil {
			return "", err
		}
	}
	err = errors.Join(archive.Close(), zipped.Close())
	return packed.String(), err
})

func contents() (map[string]string, error) {
	files := map[string]string{"buf.yaml": bufYAML, "buf.gen.yaml": bufGenYAML, "openapi.json": gen.OpenAPI, "rules.md": docs.Rules}
	imported, err := imports.Print(thirdParty)
	if err != nil {
		return nil, err
	}
	for name, text := range imported {
		files["proto/"+name] = text
	}
	return files, fs.WalkDir(proto.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := proto.Files.ReadFile(name)
		files["proto/"+name] = string(text)
		return err
	})
}
