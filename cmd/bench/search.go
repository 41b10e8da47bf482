package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/redis/go-redis/v9"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// lookingBack measures finding a time, a search and the story, in logs of b.changes changes and
// of a tenth and a hundredth as many.
func (b *bench) lookingBack(ctx context.Context, h *harness) error {
	service, store := h.startOnRedis()
	sizes := []int{b.changes / 100, b.changes / 10, b.changes}
	ids := make([]string, len(sizes))
	for i, size := range sizes {
		tables, err := newTables(ctx, service, fmt.Sprint("log-", size), 1, partySize)
		if err != nil {
			return err
		}
		if err := tables.playEach(ctx, service.overGRPC, size); err != nil {
			return err
		}
		ids[i] = tables[0].id
	}

	var finding [2][]float64
	for range b.rounds {
		for i, log := range []int{0, 2} {
			took, err := service.timeToFind(ctx, ids[log], sizes[log])
			if err != nil {
				return err
			}
			finding[i] = append(finding[i], took)
		}
	}
	b.figures.add(fmt.Sprint("findATimeIn", sizes[2], "Ms"), "ms", finding[1]...)
	b.figures.add("findATimeHundredfoldCost", "times that in a hundredth as many changes", ratios(finding[1], finding[0])...)

	if err := b.wholeLog(ctx, h, store, "search", ids[1:], sizes[1:], (*server).searchAll); err != nil {
		return err
	}
	return b.wholeLog(ctx, h, store, "story", ids[1:], sizes[1:], (*server).readStory)
}

// wholeLog times a read of two logs, each through a new server, whose peak memory is therefore the read's.
func (b *bench) wholeLog(ctx context.Context, h *harness, store *redis.Client, name string, ids []string, sizes []int,
	read func(*server, context.Context, string) error,
) error {
	var seconds [2][]float64
	for i, id := range ids {
		service := h.startService(store)
		idleMiB, err := service.resetPeak()
		if err != nil {
			return err
		}
		for range b.rounds {
			start := time.Now()
			if err := read(service, ctx, id); err != nil {
				return err
			}
			seconds[i] = append(seconds[i], time.Since(start).Seconds())
		}
		peakMiB, err := service.peakMiB()
		if err != nil {
			return err
		}
		b.figures.add(fmt.Sprint(name, "Of", sizes[i], "Seconds"), "s", seconds[i]...)
		b.figures.add(fmt.Sprint(name, "Of", sizes[i], "MiB"), "MiB over idle", peakMiB-idleMiB)
	}
	b.figures.add(name+"TenfoldTime", "times that of a tenth as many changes", ratios(seconds[1], seconds[0])...)
	return nil
}

// timeToFind returns the median milliseconds to get the first change since a time, over times across a log.
func (s *server) timeToFind(ctx context.Context, id string, changes int) (float64, error) {
	const calls = 25
	var requests []*apiv1.ListChangesRequest
	for i := range calls {
		page, err := s.sessions.ListChanges(ctx, &apiv1.ListChangesRequest{SessionId: id, AfterRevision: int32(i * changes / calls), PageSize: 1})
		if err != nil {
			return 0, err
		}
		requests = append(requests, &apiv1.ListChangesRequest{SessionId: id, Since: page.GetChanges()[0].GetTime(), PageSize: 1})
	}
	return medianTime(calls, func() error {
		request := requests[0]
		requests = requests[1:]
		page, err := s.sessions.ListChanges(ctx, request)
		if err == nil && (len(page.GetChanges()) != 1 || !page.GetChanges()[0].GetTime().AsTime().Equal(request.GetSince().AsTime())) {
			return fmt.Errorf("the change at %v was not found", request.GetSince().AsTime())
		}
		return err
	})
}

// searchAll follows every page of a search that finds nothing.
func (s *server) searchAll(ctx context.Context, id string) error {
	for request := (&apiv1.ListChangesRequest{SessionId: id, Text: "the drowned bell"}); ; {
		page, err := s.sessions.ListChanges(ctx, request)
		if request.PageToken = page.GetNextPageToken(); request.PageToken == "" {
			return err
		}
	}
}

func (s *server) readStory(ctx context.Context, id string) error {
	story, err := s.fetch(ctx, http.MethodGet, "/v1/sessions/"+id+":story", nil)
	if err != nil {
		return err
	}
	defer story.Close()
	_, err = io.Copy(io.Discard, story)
	return err
}
