package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/cluster/zookeeper"
	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/ring"
)

const (
	// These are in the data folder.
	nodeFile = "node.json"
	lockFile = "node.lock"

	defaultNamespace      = "kyuubi"
	defaultSessionTimeout = 10 * time.Second
	defaultDrainDelay     = 3 * time.Second
	// shortSecret is the length under which a secret may be guessed from one overheard handshake.
	shortSecret = 16
)

func (s *Server) clustered() bool { return len(s.config.Cluster.ZooKeeper) > 0 }

func (s *Server) joinCluster(ctx context.Context) error {
	coordinator, c, err := s.describeNode(false)
	if err != nil {
		return err
	}
	if s.clustered() {
		defer s.turnAway()()
		if len(s.config.Cluster.Secret) < shortSecret {
			s.log.Warn("cluster.secret is short enough to guess; make one with openssl rand -hex 32")
		}
		if err := s.lockData(); err != nil {
			return err
		}
		if c.Store, err = s.storeID(ctx); err != nil {
			return err
		}
	}
	if c.Addresses, err = s.advertised(); err != nil {
		return err
	}
	if c.Hive != "" {
		c.Service = &cluster.Service{Address: c.Hive, Version: s.version, TLS: s.config.TLS.Covers(string(Hive))}
	} else if c.HTTP != "" {
		c.Service = &cluster.Service{Address: c.HTTP, Version: s.version, TLS: s.config.TLS.Covers(string(HTTP)), HTTP: true}
	}
	if s.node, err = cluster.Join(ctx, coordinator, c); err != nil {
		return fmt.Errorf("join the cluster: %w", err)
	}
	s.closers = append(s.closers, s.node.Close)
	if s.clustered() {
		s.log.Info("joined the cluster", "node", cluster.FormatID(s.node.Self().ID), "host", c.Host, "nodes", len(s.node.View().Members()))
	}
	return nil
}

// describeNode gives what the settings alone decide.
func (s *Server) describeNode(inspecting bool) (cluster.Coordinator, cluster.Config, error) {
	settings := s.config.Cluster
	timeout := cmp.Or(time.Duration(settings.SessionTimeout), defaultSessionTimeout)
	partitioner, err := ring.NewPartitioner(cmp.Or(settings.Partitioner, ring.Murmur3), settings.Locale)
	if err != nil {
		return nil, cluster.Config{}, fmt.Errorf("cluster.partitioner: %w", err)
	}
	warehouse, err := filepath.Abs(s.warehouseLocation())
	c := cluster.Config{
		Alone:       !s.clustered(),
		Load:        s.load,
		Partitioner: partitioner,
		Agreed: map[string]string{
			"warehouse":            warehouse,
			"functions.partitions": s.config.Functions.Partitions.String(),
			"use of TLS":           fmt.Sprint(s.config.TLS.Cert != ""),
		},
		File:          filepath.Join(string(s.config.Data), nodeFile),
		InitialTokens: settings.InitialTokens,
		NumTokens:     int(settings.NumTokens),
		Replace:       settings.Replace,
		Patience:      2 * timeout,
		Logger:        s.log,
	}
	switch {
	case err != nil || !s.clustered():
		return cluster.NewMemory(), c, err
	case settings.Secret == "":
		return nil, c, errors.New("cluster.zookeeper needs cluster.secret, the same on all nodes: make one with openssl rand -hex 32")
	case len(s.config.Ports.GRPC) == 0:
		return nil, c, errors.New("ports.grpc cannot be off in a cluster: nodes reach each other there")
	}
	coordinator, err := zookeeper.New(zookeeper.Config{
		Servers: settings.ZooKeeper, Namespace: cmp.Or(settings.Namespace, defaultNamespace), Secret: settings.Secret,
		SessionTimeout: timeout, Inspecting: inspecting,
	})
	return coordinator, c, err
}

// lockData keeps a second node from taking this one's ID.
func (s *Server) lockData() error {
	lock, err := os.OpenFile(filepath.Join(string(s.config.Data), lockFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() { _ = lock.Close() }) // nothing was written
	err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return fmt.Errorf("another node is using the data folder %s: give each its own with --data", s.config.Data)
	}
	return err
}

func (s *Server) advertised() (cluster.Addresses, error) {
	host, err := s.advertisedHost()
	if err != nil {
		return cluster.Addresses{}, err
	}
	at := func(p Protocol) string {
		_, port, err := net.SplitHostPort(s.Address(p))
		if err != nil {
			return ""
		}
		return net.JoinHostPort(host, port)
	}
	peer := s.config.Cluster.PeerAddress
	if _, _, err := net.SplitHostPort(peer); peer != "" && err != nil {
		return cluster.Addresses{}, fmt.Errorf("cluster.peer_address %q is not host:port", peer)
	}
	return cluster.Addresses{Host: host, Peer: cmp.Or(peer, at(GRPC)), GRPC: at(GRPC), HTTP: at(HTTP), Hive: at(Hive)}, nil
}

func (s *Server) advertisedHost() (string, error) {
	given := s.config.Cluster.Advertise
	host := strings.Trim(cmp.Or(given, s.config.Bind), "[]")
	address, notNumeric := netip.ParseAddr(host)
	switch {
	case given != "" && (address.IsUnspecified() || notNumeric != nil && strings.ContainsAny(host, ":/;= ")):
		return "", fmt.Errorf("cluster.advertise %q must be a host alone, by which others can reach this node", given)
	case !address.IsUnspecified():
		return host, nil
	case s.clustered():
		return os.Hostname()
	}
	return config.Loopback, nil
}

func (s *Server) load() cluster.Load {
	load := cluster.Load{Sessions: s.sql.sessions.Load().AllSessions(), Engines: s.sql.engines.Count()}
	for _, f := range s.functions.broker.Stats() {
		load.Calls += f.Queued + f.Running
	}
	return load
}

// deregister sends new work elsewhere. Clients and balancers take a moment to notice, and
// those already on their way are still served.
func (s *Server) deregister(ctx context.Context) {
	s.node.Drain(ctx)
	if slices.ContainsFunc(s.node.View().Members(), cluster.Member.Serving) {
		select {
		case <-time.After(cmp.Or(time.Duration(s.config.Cluster.DrainDelay), defaultDrainDelay)):
		case <-ctx.Done():
		}
	}
}
