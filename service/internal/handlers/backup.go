package handlers

import (
	"google.golang.org/grpc"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service/internal/backup"
)

// DownloadBackup implements TenantService.
func (a *API) DownloadBackup(_ *apiv1.DownloadBackupRequest, stream grpc.ServerStreamingServer[apiv1.DownloadBackupResponse]) error {
	return backup.Write(stream.Context(), a.backups, chunkWriter(func(chunk []byte) error {
		return stream.Send(&apiv1.DownloadBackupResponse{Chunk: chunk})
	}))
}
