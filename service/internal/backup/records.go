package backup

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
)

// This file converts between the store's types and a backup's records.

// A sessionRecord is a record that names a session.
type sessionRecord interface {
	GetTenant() string
	GetSession() string
}

func keyOf(record sessionRecord) store.Key {
	return store.Key{Tenant: record.GetTenant(), Session: record.GetSession()}
}

func encodeChunk(key store.Key, chunk store.LogChunk) *storagev1.BackupLog {
	log := &storagev1.BackupLog{Tenant: key.Tenant, Session: key.Session}
	for _, b := range chunk.Blocks {
		log.Blocks = append(log.Blocks, &storagev1.BackupBlock{LastRevision: b.Last, Data: b.Data})
	}
	for _, e := range chunk.Entries {
		log.Entries = append(log.Entries, &storagev1.BackupEntry{Revision: e.Revision, Token: e.Token, Data: e.Data})
	}
	for _, r := range chunk.Receipts {
		log.Receipts = append(log.Receipts, &storagev1.BackupReceipt{RequestId: r.RequestID, Revision: r.Revision})
	}
	return log
}

func decodeChunk(log *storagev1.BackupLog) (chunk store.LogChunk) {
	for _, b := range log.GetBlocks() {
		chunk.Blocks = append(chunk.Blocks, store.Block{Last: b.GetLastRevision(), Data: b.GetData()})
	}
	for _, e := range log.GetEntries() {
		chunk.Entries = append(chunk.Entries, store.Entry{Revision: e.GetRevision(), Token: e.GetToken(), Data: e.GetData()})
	}
	for _, r := range log.GetReceipts() {
		chunk.Receipts = append(chunk.Receipts, store.Receipt{RequestID: r.GetRequestId(), Revision: r.GetRevision()})
	}
	return chunk
}

func encodeState(key store.Key, state store.SessionState) *storagev1.BackupSession {
	return &storagev1.BackupSession{
		Tenant: key.Tenant, Session: key.Session,
		Head: state.Head, Fields: state.Fields, Cursors: string(state.Cursors), ColdFields: state.ColdFields,
	}
}

func decodeState(session *storagev1.BackupSession) store.SessionState {
	return store.SessionState{
		Head: session.GetHead(), Fields: session.GetFields(), Cursors: store.Cursors(session.GetCursors()), ColdFields: session.GetColdFields(),
	}
}

func encodeDeletion(delivery store.DeliveryKey, tombstone store.Tombstone) *storagev1.BackupDeletion {
	return &storagev1.BackupDeletion{Tenant: delivery.Tenant, Session: delivery.Session, Webhook: delivery.Webhook, Id: tombstone.ID, Time: timestamppb.New(tombstone.Time)}
}

func decodeDeletion(deletion *storagev1.BackupDeletion) (store.DeliveryKey, store.Tombstone) {
	return store.DeliveryKey{Key: keyOf(deletion), Webhook: deletion.GetWebhook()}, store.Tombstone{ID: deletion.GetId(), Time: deletion.GetTime().AsTime()}
}
