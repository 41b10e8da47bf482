package limit

import (
	"context"
	"errors"
	"io"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// ReadAll reads a request within its method's limit and the call's memory. expected, if
// above 0, is the request's declared size. refuse converts an error from the reader.
func ReadAll(ctx context.Context, fullMethod string, from io.Reader, expected int, refuse func(error) error) ([]byte, error) {
	most := RequestBytes(fullMethod)
	data, err := ReadUpTo(budget.From(ctx), from, nil, expected, most+1)
	switch {
	case len(data) > most:
		return nil, TooLarge(fullMethod)
	case errors.Is(err, fault.ErrOverloaded):
		return nil, err
	case err != nil:
		return nil, refuse(err)
	}
	return data, nil
}

// ReadUpTo appends to data until the reader ends or data has size bytes, and returns what it
// has read even with an error. It reserves memory before each time that its buffer grows.
func ReadUpTo(reservation *budget.Reservation, from io.Reader, data []byte, expected, size int) ([]byte, error) {
	for len(data) < size {
		if len(data) == cap(data) {
			// One spare byte lets Read report EOF without the buffer growing again.
			grown := min(max(expected+1, 4*len(data), 512), size)
			if err := reservation.Take(grown); err != nil {
				return data, err
			}
			data = append(make([]byte, 0, grown), data...)
		}
		n, err := from.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return data, err
		}
	}
	return data, nil
}
