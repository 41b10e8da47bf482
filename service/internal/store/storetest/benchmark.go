package storetest

import (
	"testing"

	"github.com/boonbane/boonbane/service/internal/store"
)

// Benchmark measures the two calls that every command and read depends on, from
// many callers with a session each.
func Benchmark(b *testing.B, s store.Store) {
	const callersPerCPU = 32
	measure := func(name string, call func(store.Key, *store.Write) error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetParallelism(callersPerCPU)
			b.RunParallel(func(pb *testing.PB) {
				key, last := NewKey(), Next(store.Write{})
				err := s.Commit(b.Context(), key, last)
				for err == nil && pb.Next() {
					err = call(key, &last)
				}
				if err != nil {
					b.Error(err)
				}
			})
		})
	}
	character, entry := make([]byte, 400), make([]byte, 1000)
	measure("Commit", func(key store.Key, last *store.Write) error {
		*last = Next(*last)
		last.Put["n"], last.Entry.Data = character, entry
		return s.Commit(b.Context(), key, *last)
	})
	measure("Check", func(key store.Key, _ *store.Write) error {
		_, err := s.Check(b.Context(), key, "")
		return err
	})
}
