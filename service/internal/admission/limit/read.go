package limit

import (
	"context"
	"errors"
	"io"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
)

// ReadAll reads a request that is expected to be of some size, if that is above 0. It
// finds room in the call's budget before each time that it needs more. If the reader
// fails, blame gives the refusal.
func ReadAll(ctx context.Context, fullMethod string, from io.Reader, expected int, blame func(error) error) ([]byte, error) {
	most := RequestBytes(fullMethod)
	var data []byte
	for len(data) <= most {
		if len(data) == cap(data) {
			// The byte to spare is where the end, or one byte too many, is found.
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
			return nil, blame(err)
		}
	}
	return nil, TooLarge(fullMethod)
}
