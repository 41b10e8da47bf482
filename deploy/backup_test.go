package deploy_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

const adminKey = "the-admin-key-of-this-test"

// runBackupJob runs a manifest's backup command against a new server, with a folder in place of its volume.
func runBackupJob(t *testing.T, job container, folder string) {
	t.Helper()
	server := servertest.Start(t, "--admin-key", adminKey)
	cmd := servertest.Command(t, job.args[0], strings.Replace(job.args[1], job.volumeAt, folder, 1))
	for name, value := range job.env {
		cmd.Env = append(cmd.Env, name+"="+strings.Replace(value, "boonbane:8080", server.HTTPAddr, 1))
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func wantRestorable(t *testing.T, pattern string) {
	t.Helper()
	files, _ := filepath.Glob(pattern)
	if len(files) != 1 {
		t.Fatalf("%s matches %q, want one backup", pattern, files)
	}
	if out, err := servertest.Command(t, "restore", files[0], "--data", filepath.Join(t.TempDir(), "games.db")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestTheComposeBackupServiceTakesABackup(t *testing.T) {
	var file struct {
		Services map[string]struct {
			Command, Volumes []string
			Environment      map[string]string
		}
	}
	text := strings.ReplaceAll(read(t, "compose.backup.yaml"), "${BOONBANE_ADMIN_KEY:?make one with openssl rand -hex 24}", adminKey)
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}
	if got := file.Services["boonbane"].Environment["BOONBANE_ADMIN_KEY"]; got != adminKey {
		t.Fatalf("the server's admin key is %q", got)
	}
	service, folder := file.Services["backup"], t.TempDir()
	_, volumeAt, _ := strings.Cut(service.Volumes[0], ":")
	runBackupJob(t, container{args: service.Command, env: service.Environment, volumeAt: volumeAt}, folder)
	wantRestorable(t, filepath.Join(folder, "latest.backup"))
}

func TestTheCronJobKeepsABackupForEachDay(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("this test needs sh")
	}
	var cronJob struct {
		Spec struct {
			JobTemplate struct {
				Spec struct {
					Template struct {
						Spec struct {
							Backup []kubernetesContainer        `yaml:"initContainers"`
							Rotate []struct{ Command []string } `yaml:"containers"`
						}
					}
				}
			} `yaml:"jobTemplate"`
		}
	}
	if err := yaml.Unmarshal([]byte(read(t, "kubernetes/backup.yaml")), &cronJob); err != nil {
		t.Fatal(err)
	}
	pod, folder := cronJob.Spec.JobTemplate.Spec.Template.Spec, t.TempDir()
	job := container{env: map[string]string{}, volumeAt: pod.Backup[0].Mounts[0].Path}
	pod.Backup[0].applyTo(&job)
	runBackupJob(t, job, folder)

	rotate := pod.Rotate[0].Command
	if out, err := exec.Command(rotate[0], rotate[1], strings.Replace(rotate[2], job.volumeAt, folder, 1)).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	wantRestorable(t, filepath.Join(folder, "???.backup"))
}
