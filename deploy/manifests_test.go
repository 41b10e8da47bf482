package deploy_test

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v3"
)

// A container is what a manifest asks to be run.
type container struct {
	args []string // after the program's name
	env  map[string]string
	// check is the command of its health check, if it has one.
	check []string
	// probes are the ports and paths that must answer 200, such as "8080/readyz".
	probes []string
	// ports are those that the manifest sends traffic to.
	ports []string
	// configAt is where redis.conf is mounted.
	configAt string
	// volumeAt is where the server has a volume, if it has one.
	volumeAt string
}

// A stack is a server and its Redis, which the server knows as redisHost.
type stack struct {
	server, redis container
	redisHost     string
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// fromDockerfile returns the image's defaults, which the other manifests build on.
func fromDockerfile(t *testing.T) container {
	t.Helper()
	image := container{env: map[string]string{}}
	var extensionAt string
	for line := range strings.Lines(read(t, "Dockerfile")) {
		var err error
		switch instruction, rest, _ := strings.Cut(strings.TrimSpace(line), " "); instruction {
		case "ENV":
			name, value, _ := strings.Cut(rest, "=")
			image.env[name] = value
		case "COPY":
			if to, found := strings.CutPrefix(rest, "--from=extension /src/clients/owlbear/dist "); found {
				extensionAt = to
			}
		case "EXPOSE":
			image.ports = strings.Fields(rest)
		case "CMD":
			err = json.Unmarshal([]byte(rest), &image.args)
		case "HEALTHCHECK":
			_, command, _ := strings.Cut(rest, "CMD ")
			err = json.Unmarshal([]byte(command), &image.check)
		}
		if err != nil {
			t.Fatalf("the image has no shell to run %s: %v", line, err)
		}
	}
	if served := image.env["BOONBANE_OWLBEAR_DIR"]; served == "" || served != extensionAt {
		t.Fatalf("the image has the extension at %q, and serves it from %q", extensionAt, served)
	}
	image.env["BOONBANE_OWLBEAR_DIR"] = fakeExtension(t)
	return image
}

// fakeExtension returns a folder with the files of the built extension, since building that needs Node.
func fakeExtension(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, fstest.MapFS{"manifest.json": {}, "popover.js": {}, "background.js": {}}); err != nil {
		t.Fatal(err)
	}
	return folder
}

func fromCompose(t *testing.T) stack {
	t.Helper()
	secrets := map[string]string{"BOONBANE_API_KEY": apiKey, "REDIS_PASSWORD": redisPassword}
	// Only ${NAME:?message}, the form for a required variable, is expanded.
	required := regexp.MustCompile(`\$\{(\w+):\?[^}]*\}`)
	text := required.ReplaceAllStringFunc(read(t, "compose.yaml"), func(variable string) string {
		return secrets[required.FindStringSubmatch(variable)[1]]
	})
	var file struct {
		Services map[string]struct {
			Command, Ports, Volumes []string
			Environment             map[string]string
			Healthcheck             struct{ Test []string }
		}
	}
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}

	s := stack{server: fromDockerfile(t), redisHost: "redis"}
	server, redis := file.Services["boonbane"], file.Services[s.redisHost]
	maps.Copy(s.server.env, server.Environment)
	if server.Command != nil {
		s.server.args = server.Command
	}
	for _, published := range server.Ports {
		s.server.ports = append(s.server.ports, published[strings.LastIndex(published, ":")+1:])
	}
	for _, volume := range server.Volumes {
		_, s.server.volumeAt, _ = strings.Cut(volume, ":")
	}
	s.redis = container{args: redis.Command[1:], env: redis.Environment, check: redis.Healthcheck.Test[1:]}
	for _, volume := range redis.Volumes {
		if mount, found := strings.CutPrefix(volume, "./redis.conf:"); found {
			s.redis.configAt = strings.TrimSuffix(mount, ":ro")
		}
	}
	return s
}

func fromKubernetes(t *testing.T) stack {
	t.Helper()
	s := stack{server: fromDockerfile(t), redis: container{env: map[string]string{}}}
	s.server.check = nil // Kubernetes ignores the image's
	readWorkload(t, "kubernetes/server.yaml", &s.server)
	s.redisHost = readWorkload(t, "kubernetes/redis.yaml", &s.redis)
	return s
}

type kubernetesProbe struct {
	HTTPGet struct{ Path, Port string } `yaml:"httpGet"`
	Exec    struct{ Command []string }
}

type kubernetesContainer struct {
	Args []string
	Env  []struct {
		Name, Value string
		ValueFrom   struct {
			Secret struct{ Name, Key string } `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	Ports []struct {
		Name   string
		Number string `yaml:"containerPort"`
	}
	Liveness  kubernetesProbe `yaml:"livenessProbe"`
	Readiness kubernetesProbe `yaml:"readinessProbe"`
	Mounts    []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
}

// readWorkload applies a file's container to c, and returns the name of its Service.
func readWorkload(t *testing.T, name string, c *container) (service string) {
	t.Helper()
	for documents := yaml.NewDecoder(strings.NewReader(read(t, name))); ; {
		var object struct {
			Kind     string
			Metadata struct{ Name string }
			Spec     struct {
				Template struct {
					Spec struct{ Containers []kubernetesContainer }
				}
			}
		}
		if err := documents.Decode(&object); errors.Is(err, io.EOF) {
			return service
		} else if err != nil {
			t.Fatal(err)
		}
		if object.Kind == "Service" {
			service = object.Metadata.Name
		}
		for _, spec := range object.Spec.Template.Spec.Containers {
			spec.applyTo(c)
		}
	}
}

func (k kubernetesContainer) applyTo(c *container) {
	secrets := map[string]string{"boonbane/api-keys": apiKey, "boonbane/redis-password": redisPassword, "boonbane-admin/BOONBANE_ADMIN_KEY": adminKey}
	// As in Kubernetes, $(NAME) sees only the variables declared before it.
	expand := func(text string) string {
		for name, value := range c.env {
			text = strings.ReplaceAll(text, "$("+name+")", value)
		}
		return text
	}
	for _, variable := range k.Env {
		secret := variable.ValueFrom.Secret
		c.env[variable.Name] = expand(variable.Value) + secrets[secret.Name+"/"+secret.Key]
	}
	c.args = nil
	for _, arg := range k.Args {
		c.args = append(c.args, expand(arg))
	}

	numbers := map[string]string{}
	for _, port := range k.Ports {
		numbers[port.Name] = port.Number
		c.ports = append(c.ports, port.Number)
	}
	for _, probe := range []kubernetesProbe{k.Liveness, k.Readiness} {
		if probe.HTTPGet.Path != "" {
			c.probes = append(c.probes, numbers[probe.HTTPGet.Port]+probe.HTTPGet.Path)
		}
	}
	c.check = k.Readiness.Exec.Command
	for _, mount := range k.Mounts {
		if mount.Name == "config" {
			c.configAt = mount.Path + "/redis.conf"
		}
	}
}
