// Package config reads a node's settings.
package config

import (
	"log/slog"
	"time"
)

// The default ports, which are Kyuubi's and Storm's where they have one.
const (
	HivePort            = 10009
	HTTPPort            = 10099
	GRPCPort            = 10020
	DRPCPort            = 3772
	DRPCInvocationsPort = 3773
)

// Loopback is where a node listens, and clients look for it, unless told otherwise.
const Loopback = "127.0.0.1"

// Config is a node's settings. A limit left zero takes the default of the package that applies it.
type Config struct {
	Bind         string          `yaml:"bind"`
	Ports        Ports           `yaml:"ports"`
	Data         Path            `yaml:"data"`
	Warehouse    Path            `yaml:"warehouse"` // warehouse in Data, if empty
	Store        Store           `yaml:"store"`     // inari.db in Data, if empty
	Lake         map[string]Path `yaml:"lake"`      // by database
	DrainTimeout Duration        `yaml:"drain_timeout"`

	Engine    Engine    `yaml:"engine"`
	Spark     Spark     `yaml:"spark"`
	Session   Session   `yaml:"session"`
	Hive      Hive      `yaml:"hive"`
	Functions Functions `yaml:"functions"`
	Cluster   Cluster   `yaml:"cluster"`
	Auth      Auth      `yaml:"auth"`
	TLS       TLS       `yaml:"tls"`
	Audit     Audit     `yaml:"audit"`
	History   History   `yaml:"history"`
	Log       Log       `yaml:"log"`
}

// Ports says where each protocol is served.
type Ports struct {
	Hive            PortList `yaml:"hive"`
	HTTP            PortList `yaml:"http"`
	GRPC            PortList `yaml:"grpc"`
	DRPC            PortList `yaml:"drpc"`
	DRPCInvocations PortList `yaml:"drpc_invocations"`
}

// Engine tunes the engines and their pool.
type Engine struct {
	Type          EngineType `yaml:"type"`
	ShareLevel    ShareLevel `yaml:"share_level"`
	Spares        Count      `yaml:"spares"`
	MaxEngines    Limit      `yaml:"max_engines"`
	IdleTimeout   Duration   `yaml:"idle_timeout"`
	LaunchTimeout Duration   `yaml:"launch_timeout"`
	Memory        Size       `yaml:"memory"`
	MemoryWait    Duration   `yaml:"memory_wait"`
	MaxSpill      Size       `yaml:"max_spill"`
	AutoMaxScan   Size       `yaml:"auto_max_scan"`
}

// Session bounds sessions and gives them their settings.
type Session struct {
	IdleTimeout          Duration `yaml:"idle_timeout"`
	OperationIdleTimeout Duration `yaml:"operation_idle_timeout"`
	FetchTimeout         Duration `yaml:"fetch_timeout"`
	QueryTimeout         Duration `yaml:"query_timeout"`
	CloseOnDisconnect    bool     `yaml:"close_on_disconnect"`

	MaxSessions       Limit `yaml:"max_sessions"`
	MaxPerUser        Limit `yaml:"max_per_user"`
	MaxPerAddress     Limit `yaml:"max_per_address"`
	MaxPerUserAddress Limit `yaml:"max_per_user_address"`
	MaxOperations     Limit `yaml:"max_operations"`
	Spool             Size  `yaml:"spool"`
	TotalSpool        Size  `yaml:"total_spool"`

	Defaults     map[string]string            `yaml:"defaults"`
	UserDefaults map[string]map[string]string `yaml:"user_defaults"`
	Restricted   []string                     `yaml:"restricted"`
	Allowed      []string                     `yaml:"allowed"`
}

// Hive bounds the HiveServer2 front end.
type Hive struct {
	MaxConnections Limit `yaml:"max_connections"`
	MaxRequest     Size  `yaml:"max_request"`
}

// History says how much is kept of the statements that have ended.
type History struct {
	Enabled    bool     `yaml:"enabled"`
	MaxAge     Duration `yaml:"max_age"`
	MaxEntries Limit    `yaml:"max_entries"`
}

// Log shapes the log, which goes to standard error.
type Log struct {
	Level  LogLevel  `yaml:"level"`
	Format LogFormat `yaml:"format"`
}

// Default returns the settings of a node that is given none.
func Default() Config {
	return Config{
		Bind: Loopback,
		Ports: Ports{
			Hive:            PortList{HivePort},
			HTTP:            PortList{HTTPPort},
			GRPC:            PortList{GRPCPort},
			DRPC:            PortList{DRPCPort},
			DRPCInvocations: PortList{DRPCInvocationsPort},
		},
		Data:         "inari-data",
		DrainTimeout: Duration(25 * time.Second), // inside the 30 s that Kubernetes allows
		Engine:       Engine{Type: "duckdb", ShareLevel: "user", Spares: 1},
		Spark:        Spark{Impersonate: true},
		Session:      Session{CloseOnDisconnect: true},
		History:      History{Enabled: true},
		Log:          Log{Level: LogLevel(slog.LevelInfo), Format: "text"},
	}
}
