package authn

import (
	"strings"
	"testing"
)

func TestParseKeys(t *testing.T) {
	const secret = "sixteen-letters!"
	for spec, want := range map[string]string{secret: DefaultTenant, "guild:" + secret: "guild", " guild: " + secret + "\n": "guild"} {
		keys, err := ParseKeys([]string{spec})
		if tenant, _ := keys.Tenant(secret); err != nil || tenant != want {
			t.Errorf("%q: got tenant %q and %v, want %q", spec, tenant, err, want)
		}
		if _, ok := keys.Tenant(secret[1:]); ok {
			t.Errorf("%q: part of the secret passes", spec)
		}
	}
	for _, specs := range [][]string{{""}, {secret[1:]}, {"guild:" + secret[1:]}, {":" + secret}, {"a b:" + secret}, {"a:" + secret, "b:" + secret}} {
		if _, err := ParseKeys(specs); err == nil || strings.Contains(err.Error(), secret[1:]) {
			t.Errorf("%q: got %v, want an error that does not repeat the secret", specs, err)
		}
	}
}
