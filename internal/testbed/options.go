package testbed

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"go.yaml.in/yaml/v3"
)

const (
	configFile = "inari.yaml"
	logFile    = "inari.log"
)

// Options says how to run a gateway. Any field may be left zero.
type Options struct {
	// Config is YAML. Ports that it does not name are picked by the system. The log is
	// always JSON, at level info or debug.
	Config string
	Lake   map[string]string // folders by database
	// Env is added to the environment, as KEY=VALUE.
	Env []string
	// NoRace leaves the race detector out, for a test that measures memory.
	NoRace bool
	// Program is the path of an inari to run in place of this source tree's.
	Program string
	// Command replaces "serve".
	Command string
}

func (o Options) command(dir string) (*exec.Cmd, error) {
	path, err := program(o.NoRace)
	if err != nil {
		return nil, err
	}
	if err := o.writeConfig(filepath.Join(dir, configFile)); err != nil {
		return nil, err
	}
	cmd := exec.Command(cmp.Or(o.Program, path), cmp.Or(o.Command, "serve"), "--config", configFile)
	for database, folder := range o.Lake {
		if folder, err = filepath.Abs(folder); err != nil {
			return nil, err
		}
		cmd.Args = append(cmd.Args, "--lake", database+"="+folder)
	}
	cmd.Dir, cmd.Env = dir, append(environment(dir), o.Env...)
	return cmd, nil
}

// environment keeps the program out of the user's home, and spares it the race detector's last second of sleep.
func environment(home string) []string {
	return append(os.Environ(), "HOME="+home, "GORACE=atexit_sleep_ms=0")
}

func (o Options) writeConfig(path string) error {
	settings := map[string]any{}
	if err := yaml.Unmarshal([]byte(o.Config), &settings); err != nil {
		return fmt.Errorf("read Options.Config: %w", err)
	}
	section := func(name string) map[string]any {
		if _, given := settings[name].(map[string]any); !given {
			settings[name] = map[string]any{}
		}
		return settings[name].(map[string]any)
	}
	ports, log := section("ports"), section("log")
	for _, protocol := range []string{"hive", "http", "grpc", "drpc", "drpc_invocations"} {
		if _, given := ports[protocol]; !given {
			ports[protocol] = 0
		}
	}
	if log["format"] = "json"; log["level"] != "debug" {
		log["level"] = "info"
	}
	text, err := yaml.Marshal(settings)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
