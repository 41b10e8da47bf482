package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// unsetEmptyVariables unsets the empty BOONBANE_ variables, which Compose and Kubernetes often
// pass, so that their defaults apply. It returns their names. An empty key variable is kept and
// refused later, since its default would be a server with no key.
func unsetEmptyVariables() (names []string) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "BOONBANE_") && value == "" && name != "BOONBANE_API_KEY" && name != "BOONBANE_ADMIN_KEY" {
			_ = os.Unsetenv(name) // fails only for a name that could not have been set
			names = append(names, name)
		}
	}
	return names
}

// refuseEmptyLocations refuses an empty flag or variable that says where data goes. It usually
// comes from a missing secret or a typing mistake, and the default would put games elsewhere.
func refuseEmptyLocations(command *kong.Context, emptyVariables []string) error {
	flags := map[string]*kong.Flag{}
	for _, flag := range command.Flags() {
		flags[flag.Name] = flag
	}
	locations := []string{"server", "redis", "data"}
	if redis := flags["redis"]; redis != nil && redis.Target.String() != "" {
		locations = []string{"redis", "cold-store"}
	}
	for _, name := range locations {
		flag := flags[name]
		if flag == nil || len(flag.Envs) == 0 {
			continue
		}
		isArgument := slices.ContainsFunc(command.Path, func(step *kong.Path) bool { return step.Flag == flag })
		isBlank := flag.Set && strings.TrimSpace(fmt.Sprint(flag.Target)) == ""
		if isBlank || !isArgument && slices.Contains(emptyVariables, flag.Envs[0]) {
			return fmt.Errorf("--%s (%s) is set but empty: give it a value, or leave it out for the default", name, flag.Envs[0])
		}
	}
	return nil
}
