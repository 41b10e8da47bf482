package grpc

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// health reports the server's readiness as the health of each of its services. grpc-go's own
// health server would need the store polled continually, and its watches would delay a shutdown.
type health struct {
	grpc_health_v1.UnimplementedHealthServer
	services reflection.ServiceInfoProvider
	ready    func(context.Context) error
	stopping <-chan struct{}

	// Watches share one probe a second, however many there are.
	mu      sync.Mutex
	probed  time.Time
	lastErr error
}

// cachedReady calls ready at most once a second.
func (h *health) cachedReady(ctx context.Context) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.probed) >= time.Second {
		h.lastErr = h.ready(context.WithoutCancel(ctx))
		h.probed = time.Now()
	}
	return h.lastErr
}

func (h *health) status(ctx context.Context, service string, ready func(context.Context) error) *grpc_health_v1.HealthCheckResponse {
	status := grpc_health_v1.HealthCheckResponse_SERVING
	if _, known := h.services.GetServiceInfo()[service]; !known && service != "" {
		status = grpc_health_v1.HealthCheckResponse_SERVICE_UNKNOWN
	} else if ready(ctx) != nil {
		status = grpc_health_v1.HealthCheckResponse_NOT_SERVING
	}
	return &grpc_health_v1.HealthCheckResponse{Status: status}
}

func (h *health) Check(ctx context.Context, request *grpc_health_v1.HealthCheckRequest) (*grpc_health_v1.HealthCheckResponse, error) {
	answer := h.status(ctx, request.GetService(), h.ready)
	if answer.GetStatus() == grpc_health_v1.HealthCheckResponse_SERVICE_UNKNOWN {
		return nil, fault.Status(fault.Refuse(engine.NotFound, "missing.service").In(locale.From(ctx))).Err()
	}
	return answer, nil
}

func (h *health) List(ctx context.Context, _ *grpc_health_v1.HealthListRequest) (*grpc_health_v1.HealthListResponse, error) {
	answer := h.status(ctx, "", h.ready)
	statuses := map[string]*grpc_health_v1.HealthCheckResponse{"": answer}
	for service := range h.services.GetServiceInfo() {
		statuses[service] = answer
	}
	return &grpc_health_v1.HealthListResponse{Statuses: statuses}, nil
}

func (h *health) Watch(request *grpc_health_v1.HealthCheckRequest, stream grpc_health_v1.Health_WatchServer) error {
	var last *grpc_health_v1.HealthCheckResponse
	for stopping, ready := false, h.cachedReady; ; {
		if now := h.status(stream.Context(), request.GetService(), ready); now.GetStatus() != last.GetStatus() {
			if err := stream.Send(now); err != nil {
				return err
			}
			last = now
		}
		if stopping {
			return nil
		}
		select {
		case <-time.After(time.Second):
		case <-h.stopping:
			stopping, ready = true, h.ready
		case <-stream.Context().Done():
			return fault.Status(stream.Context().Err()).Err()
		}
	}
}
