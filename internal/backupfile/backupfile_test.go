package backupfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/internal/backupfile"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// write returns a backup of tenants with records of the given sizes. end finishes it.
func write(t *testing.T, end func(*backupfile.Writer) error, sizes ...int) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := backupfile.NewWriter(&file, &storagev1.BackupHeader{Sessions: 7})
	for i, size := range sizes {
		tenant := &storagev1.BackupTenant{Id: fmt.Sprint(i), Record: bytes.Repeat([]byte{byte(i)}, size)}
		err = errors.Join(err, w.Write(&storagev1.BackupRecord{Kind: &storagev1.BackupRecord_Tenant{Tenant: tenant}}))
	}
	if err := errors.Join(err, end(w)); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// read returns the sizes of a backup's tenant records, up to any error.
func read(file []byte) (sizes []int, err error) {
	r, err := backupfile.NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	for record, err := range r.Records() {
		if err != nil {
			return sizes, err
		}
		sizes = append(sizes, len(record.GetTenant().GetRecord()))
	}
	return sizes, nil
}

func TestRecordsAreReadBackAcrossFrames(t *testing.T) {
	for _, want := range [][]int{nil, {1}, {10, 3 << 20, 0, 1 << 20, 5}} {
		if got, err := read(write(t, (*backupfile.Writer).Close, want...)); err != nil || !slices.Equal(got, want) {
			t.Errorf("read %v (%v), want %v", got, err, want)
		}
	}
}

func TestEveryCutAndEveryFlippedBitIsRefused(t *testing.T) {
	file := write(t, (*backupfile.Writer).Close, 10, 200)
	for length := range file {
		if _, err := read(file[:length]); !errors.Is(err, backupfile.ErrCutShort) {
			t.Errorf("the first %d of %d bytes gave %v", length, len(file), err)
		}
	}
	for bit := range 8 * len(file) {
		flipped := bytes.Clone(file)
		flipped[bit/8] ^= 1 << (bit % 8)
		if sizes, err := read(flipped); err == nil || !slices.Equal(sizes, []int{10, 200}[:len(sizes)]) {
			t.Errorf("flipping bit %d gave the records %v and the error %v", bit, sizes, err)
		}
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	file := string(write(t, (*backupfile.Writer).Close, 10))
	failed := write(t, func(w *backupfile.Writer) error { return w.Fail(errors.New("the cold store is away")) }, 10)
	for want, text := range map[string]string{
		"not a Boonbane backup":  strings.Repeat("a shopping list\n", 9),
		"boonbane import":        `{"format":"boonbane-export","version":1}` + "\n",
		"decompress":             "\x1f\x8b" + file,
		"a newer release":        strings.Replace(file, "1\n", "2\n", 1),
		"copied as text":         strings.ReplaceAll(file, "\n", "\r\n"),
		"more data follows":      file + file,
		"the cold store is away": string(failed),
	} {
		if _, err := read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
