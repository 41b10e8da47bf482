package limit

import (
	"context"
	"errors"
	"io"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
)

// ReadAll reads a request, reserving memory before each time that its buffer grows. expected,
// if above 0, is the request's declared size. refuse converts an error from the reader.
func ReadAll(ctx context.Context, fullMethod string, from io.Reader, expected int, refuse func(error) error) ([]byte, error) {
	most := RequestBytes(fullMethod)
	var data []byte
	for len(data) <= most {
		if len(data) == cap(data) {
			// One spare byte lets Read report EOF, or show that the request is too large.
			size := min(max(expected, 4*len(data), 512), most) + 1
			if err := budget.From(ctx).Take(size); err != nil {
				return nil, err
			}
			data = append(make([]byte, 0, size), data...)
		}
		n, err := from.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		if errors.Is(err, io.EOF) && len(data) <= most {
			return data, nil
		} else if err != nil && len(data) <= most {
			return nil, refuse(err)
		}
	}
	return nil, TooLarge(fullMethod)
}
