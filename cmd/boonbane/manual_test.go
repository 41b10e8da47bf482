package main_test

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheManualHasEveryFlag(t *testing.T) {
	flags := regexp.MustCompile(`(?m)^ +(--[a-z-]+)`)
	for command, page := range map[string]string{
		"serve":         "operating",
		"health":        "operating",
		"export":        "export",
		"import":        "export",
		"story":         "story",
		"languages":     "languages",
		"verify":        "dice",
		"tenant create": "tenants",
		"key create":    "tenants",
		"odds":          "dice",
	} {
		manual := readText(t, "../../docs/"+page+".md")
		found := flags.FindAllStringSubmatch(runTool(t, "", nil, strings.Fields(command+" --help")...).succeeds(t), -1)
		if len(found) == 0 {
			t.Errorf("the help of %s shows no flag", command)
		}
		for _, flag := range found {
			if !strings.Contains(manual, "`"+flag[1]) {
				t.Errorf("docs/%s.md lacks %s %s", page, command, flag[1])
			}
		}
	}
}
