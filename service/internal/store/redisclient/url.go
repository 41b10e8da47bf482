package redisclient

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// The errors about a URL repeat none of it, since any part might be a password.
var (
	errScheme = errors.New("it must start with redis://, redis+sentinel:// or redis+cluster:// (rediss for TLS), " +
		"as in redis://127.0.0.1:6379")
	errSyntax = errors.New("write it as redis://user:password@host:port, with further hosts as ?addr=host:port, " +
		"and percent-encode any of @ / ? # % & in a password")
	errOption   = errors.New("it has an option that is not known: check their names, and write any & in the password as %26")
	errNoMaster = errors.New("a Sentinel URL must name its master, as in redis+sentinel://host:26379?master_name=mymaster")
	errReplicas = errors.New("reads from replicas can be stale: remove read_only, replica_only, route_by_latency and route_randomly")
)

var (
	userInfo = regexp.MustCompile(`^[^/]*//[^/?#]*@`)
	// literal matches the characters that are unambiguous in a password, but that net/url rejects.
	literal = regexp.MustCompile(`[^\w%:/@!$&'()*+,;=.~-]`)
)

// parseURL reads a URL as people type one: only a character that would end the
// password needs encoding, and + is not a space.
func parseURL(raw string) (*url.URL, error) {
	raw = strings.TrimSpace(raw)
	if !strings.Contains(raw, "://") {
		return nil, errScheme
	}
	u, err := url.Parse(userInfo.ReplaceAllStringFunc(raw, func(user string) string {
		return literal.ReplaceAllStringFunc(user, url.PathEscape)
	}))
	if err != nil || strings.Contains(raw, "#") || strings.Contains(u.Path+u.RawQuery, "@") || strings.Contains(u.Host, ",") {
		return nil, errSyntax
	}
	query, err := url.ParseQuery(strings.NewReplacer("+", "%2B", ";", "%3B").Replace(u.RawQuery))
	if err != nil {
		return nil, errSyntax
	}
	u.RawQuery = query.Encode()
	return u, nil
}

// withoutSecrets returns as much of a URL as may be logged.
func withoutSecrets(u *url.URL) string {
	public := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
	if names, ok := u.Query()["master_name"]; ok {
		public.RawQuery = url.Values{"master_name": names}.Encode()
	}
	return public.String()
}
