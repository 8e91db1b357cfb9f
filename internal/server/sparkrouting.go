package server

import (
	"cmp"
	"errors"
	"maps"

	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/engine/spark"
	"github.com/inari/inari/internal/frontend/iceberg"
	"github.com/inari/inari/internal/query"
	"github.com/inari/inari/internal/query/setting"
)

var engineTypes = map[config.EngineType]setting.Type{"duckdb": setting.DuckDB, "spark": setting.Spark, "auto": setting.Auto}

// prepareSpark finds what Spark can do here, and adds Iceberg to the settings that launch it.
func (s *Server) prepareSpark() query.Spark {
	c := s.config.Spark
	routing := query.Spark{MaxScan: int64(s.config.Engine.AutoMaxScan), OwnCatalog: c.Catalog == "own"}
	if routing.OwnCatalog && s.auth.Enabled() {
		s.log.Warn("with spark.catalog: own, every user's text reaches Spark, and can read whatever this account can; see docs/security.md")
	}
	if c.Remote == "" { // what an existing application has, only it knows
		if _, routing.Missing = spark.SubmitPath(string(c.Home)); routing.Missing != nil {
			if s.config.Engine.Type != "duckdb" {
				s.log.Warn("statements that need Spark will fail", "cause", routing.Missing)
			}
			return routing
		}
		routing.Site = setting.Site{Conf: spark.Defaults(string(c.Home)), UserConf: c.UserConf}
		maps.Copy(routing.Site.Conf, c.Conf)
		runtime, err := spark.FindIceberg(string(c.Home), string(c.IcebergJar), c.Conf)
		if routing.NoWarehouse = err; err != nil {
			return routing
		}
		s.addIceberg(runtime)
		if s.auth.Enabled() {
			// Each job carries its session's settings into the event log, where Spark hides only those that it was started with.
			s.config.Spark.Conf[query.CatalogToken] = "none"
		}
	}
	url := c.CatalogURL
	// The application may be on another node, and may outlive this one: each of its sessions is told anew.
	if address := s.node.Self().HTTP; address != "" && s.config.TLS.Covers(string(HTTP)) {
		url = cmp.Or(url, "https://"+address+iceberg.Prefix)
	} else if address != "" {
		url = cmp.Or(url, "http://"+address+iceberg.Prefix)
	}
	if url == "" {
		routing.NoWarehouse = errors.New("it needs the REST catalog, and ports.http is off")
		return routing
	}
	// With a cache, Spark would miss what other sessions commit.
	routing.Warehouse = map[string]string{"type": "rest", "uri": url, "cache-enabled": "false"}
	if s.auth.Enabled() {
		routing.Delegate = s.auth.Delegate
	}
	return routing
}

// addIceberg changes every layer of settings, since each replaces the lists of those below it.
func (s *Server) addIceberg(runtime spark.Iceberg) {
	// Iceberg's extensions put their own parser before Spark's, which a site with its own catalog has not asked for.
	runtime.Extensions = s.config.Spark.Catalog != "own"
	s.iceberg = &runtime // which queryConfig adds to the sessions' layers
	c := &s.config.Spark
	c.Conf, c.UserConf = runtime.AddTo(c.Conf, true), s.addIcebergToEach(c.UserConf)
}

func (s *Server) addIcebergToEach(layers map[string]map[string]string) map[string]map[string]string {
	layers = maps.Clone(layers)
	for user, layer := range layers {
		layers[user] = s.iceberg.AddTo(layer, false)
	}
	return layers
}
