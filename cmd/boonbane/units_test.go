package main

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
)

// parseFlag parses a command line that ends in a flag, and returns that flag's value.
func parseFlag(command, value string) (any, error) {
	args := strings.Fields(command)
	parsed, err := kong.Must(&commandLine{}, numberMappers...).Parse(append(args[:len(args)-1:len(args)-1], args[len(args)-1]+"="+value))
	if err != nil {
		return nil, err
	}
	return reflect.Indirect(parsed.Path[len(parsed.Path)-1].Flag.Target).Interface(), nil
}

func TestFlagsReadNumbersAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct {
		command, value string
		want           any
	}{
		{"tenant create x --max-sessions", "0500", uint32(500)},
		{"tenant create x --calls-per-second", " 1,000 ", uint32(1000)},
		{"tenant create x --max-log-bytes", "256MiB", byteSize(256 << 20)},
		{"odds --shifts", "-010", int32(-10)},
		{"serve --max-streams", "20_000", 20_000},
		{"serve --max-log-bytes", "0500", byteSize(500)},
		{"serve --max-log-bytes", "256 MiB", byteSize(256 << 20)},
		{"serve --player-log-bytes", "500kb", byteSize(500_000)},
		{"serve --in-flight-bytes", "1.5Gi", byteSize(3 << 29)},
		{"serve --park-after", "7d", 7 * 24 * time.Hour},
		{"serve --park-after", "1w1.5h", 169*time.Hour + 30*time.Minute},
	} {
		if got, err := parseFlag(c.command, c.value); got != c.want {
			t.Errorf("%s %q: got %v (%v), want %v", c.command, c.value, got, err, c.want)
		}
	}
}

func TestFlagsRefuseAmbiguousNumbers(t *testing.T) {
	for _, c := range []struct{ command, value, want string }{
		{"tenant create x --max-sessions", "1,5", "not a whole number"},
		{"tenant create x --max-sessions", "-1", "out of range"},
		{"tenant create x --max-sessions", "4294967296", "out of range"},
		{"odds --shifts", "2147483648", "out of range"},
		{"serve --max-log-bytes", "1,5GiB", "not a size"},
		{"serve --max-log-bytes", "1.000", "not a size"},
		{"serve --max-log-bytes", "-1", "not a size"},
		{"serve --max-log-bytes", "9EiB", "not a size"},
		{"serve --max-log-bytes", "3 pages", "not a size"},
		{"serve --park-after", "7", "not a duration"},
		{"serve --park-after", "1M", "not a duration"},
	} {
		if got, err := parseFlag(c.command, c.value); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %q: got %v (%v), want %q", c.command, c.value, got, err, c.want)
		}
	}
}

func TestEveryFlagThatCountsBytesTakesAUnit(t *testing.T) {
	_ = kong.Visit(kong.Must(&commandLine{}).Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok && strings.HasSuffix(flag.Name, "-bytes") && !strings.HasSuffix(flag.Target.Type().String(), ".byteSize") {
			t.Errorf("--%s is a %s, and not a byteSize", flag.Name, flag.Target.Type())
		}
		return next(nil)
	})
}
