package main

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"
	"github.com/xhit/go-str2duration/v2"
)

// numberMappers replace kong's parsers for every integer and duration flag. kong reads
// 0500 as octal, and has no unit longer than an hour.
var numberMappers = []kong.Option{
	kong.KindMapper(reflect.Int, textMapper(setInteger)),
	kong.KindMapper(reflect.Int32, textMapper(setInteger)),
	kong.KindMapper(reflect.Int64, textMapper(setInteger)),
	kong.KindMapper(reflect.Uint32, textMapper(setInteger)),
	kong.TypeMapper(reflect.TypeFor[time.Duration](), textMapper(setDuration)),
}

func textMapper(set func(target reflect.Value, text string) error) kong.MapperFunc {
	return func(ctx *kong.DecodeContext, target reflect.Value) error {
		var text string
		if err := ctx.Scan.PopValueInto("number", &text); err != nil {
			return err
		}
		return set(target, strings.TrimSpace(text))
	}
}

// digits matches a decimal integer. A separator must be followed by three digits, so that
// the decimal comma of 1,5 is not read as 15.
const digits = `(\d+|[1-9]\d{0,2}([,_]\d{3})+)`

var (
	integerPattern = regexp.MustCompile(`^[-+]?` + digits + `$`)
	// A fraction needs a unit, since 1.000 alone may mean a thousand.
	sizePattern     = regexp.MustCompile(`^` + digits + `((\.\d+)? *[A-Za-z]+)?$`)
	stripSeparators = strings.NewReplacer(",", "", "_", "").Replace
)

func setInteger(target reflect.Value, text string) error {
	if !integerPattern.MatchString(text) {
		return fmt.Errorf("%q is not a whole number, such as 500 or 20,000", text)
	}
	n, err := strconv.ParseInt(stripSeparators(text), 10, 64)
	switch {
	case err == nil && target.CanInt() && !target.OverflowInt(n):
		target.SetInt(n)
	case err == nil && target.CanUint() && n >= 0 && !target.OverflowUint(uint64(n)):
		target.SetUint(uint64(n))
	default:
		return fmt.Errorf("%s is out of range", text)
	}
	return nil
}

func setDuration(target reflect.Value, text string) error {
	duration, err := str2duration.ParseDuration(text)
	if err != nil {
		return fmt.Errorf("%q is not a duration, such as 90s, 45m, 12h, 7d or 2w", text)
	}
	target.SetInt(int64(duration))
	return nil
}

// A byteSize is a flag that counts bytes.
type byteSize int64

// UnmarshalText reads a number with an optional unit. MB is 10^6 bytes, and MiB is 2^20.
func (s *byteSize) UnmarshalText(text []byte) error {
	given := strings.TrimSpace(string(text))
	size, err := humanize.ParseBytes(stripSeparators(given))
	if err != nil || !sizePattern.MatchString(given) || size > math.MaxInt64 {
		return fmt.Errorf("%q is not a size, such as 4096, 500kB, 256MiB or 1.5GiB", given)
	}
	*s = byteSize(size)
	return nil
}
