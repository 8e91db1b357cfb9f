package main

import (
	"fmt"
	"log/slog"
	"maps"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/server"
	"github.com/inari/inari/internal/watch"
)

// nodeFlags are the flags of the commands that run a gateway.
type nodeFlags struct {
	defaults             config.Config
	file, bind, data     string
	lakes                []string
	allowUnauthenticated bool
}

func (f *nodeFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.file, "config", "", "read settings from this YAML `FILE`")
	flags.StringVar(&f.bind, "bind", "", fmt.Sprintf("listen on this `HOST` (default %s)", f.defaults.Bind))
	flags.StringVar(&f.data, "data", "", fmt.Sprintf("keep the node's own state in this `DIR` (default %s)", f.defaults.Data))
	flags.BoolVar(&f.allowUnauthenticated, "allow-unauthenticated", false, "listen beyond loopback although nobody is authenticated")
	_ = cmd.MarkFlagFilename("config", "yaml", "yml")
	_ = cmd.MarkFlagDirname("data")
}

func (f *nodeFlags) config() (config.Config, error) {
	c := f.defaults
	if f.file != "" {
		if err := c.Load(f.file); err != nil {
			return c, err
		}
	}
	return f.override(c)
}

// follow gives the node each change to the file of settings. It returns nil if there is no file, or only a pipe.
func (f *nodeFlags) follow(node *server.Server, log *slog.Logger) (*watch.Value[config.Config], error) {
	if info, _ := os.Stat(f.file); info == nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	return watch.Files(log, func(contents [][]byte) (config.Config, error) {
		c := f.defaults
		if err := c.Parse(f.file, contents[0]); err != nil {
			return c, err
		}
		c, err := f.override(c)
		if err != nil {
			return c, err
		}
		return c, node.Reload(c)
	}, f.file)
}

func (f *nodeFlags) override(c config.Config) (config.Config, error) {
	if f.bind != "" {
		c.Bind = f.bind
	}
	if f.data != "" {
		c.Data = config.Path(f.data)
	}
	c.Auth.AllowUnauthenticated = c.Auth.AllowUnauthenticated || f.allowUnauthenticated
	lakes, err := parseLakes(f.lakes)
	if err != nil {
		return c, err
	}
	maps.DeleteFunc(c.Lake, func(database string, _ config.Path) bool { return lakes[strings.ToLower(database)] != "" })
	maps.Copy(lakes, c.Lake)
	c.Lake = lakes
	return c, nil
}

var namedLake = regexp.MustCompile(`(?s)^([^/=]+)=(.*)$`)

func parseLakes(flags []string) (map[string]config.Path, error) {
	lakes := map[string]config.Path{}
	for _, flag := range flags {
		database, dir := catalog.DefaultDatabase, flag
		if m := namedLake.FindStringSubmatch(flag); m != nil {
			database, dir = strings.ToLower(m[1]), m[2]
		}
		if dir == "" {
			return nil, fmt.Errorf("--lake %q names no folder", flag)
		}
		if other, taken := lakes[database]; taken {
			return nil, fmt.Errorf("both %s and %s would be database %s; name them apart, as in --lake DB=DIR", other, dir, database)
		}
		lakes[database] = config.Path(dir)
	}
	return lakes, nil
}
