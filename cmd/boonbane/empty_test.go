package main_test

import (
	"strings"
	"testing"
)

func TestAnEmptyLocationIsRefused(t *testing.T) {
	const redis = "--redis=redis://127.0.0.1:1"
	for _, test := range []struct{ variable, args, want string }{
		{"BOONBANE_REDIS=", "serve", "BOONBANE_REDIS"},
		{"BOONBANE_REDIS= ", "serve", "BOONBANE_REDIS"},
		{"BOONBANE_DATA=", "serve", "BOONBANE_DATA"},
		{"BOONBANE_COLD_STORE=", "serve " + redis, "BOONBANE_COLD_STORE"},
		{"BOONBANE_SERVER=", "export game", "BOONBANE_SERVER"},
		{"BOONBANE_SERVER=", "serve --redis=", "--redis"},
		{"BOONBANE_SERVER=", "serve --data=", "--data"},
	} {
		runTool(t, "", []string{test.variable}, strings.Fields(test.args)...).fails(t, test.want, "set but empty")
	}
	// These change nothing, so the server goes on to find the bad address.
	for variable, arg := range map[string]string{"BOONBANE_REDIS=": redis, "BOONBANE_DATA=": redis, "BOONBANE_COLD_STORE=": "--no-table"} {
		runTool(t, "", []string{variable}, "serve", arg, "--http-addr=bad").fails(t, "host:port")
	}
}
