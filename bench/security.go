package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/thrift/lib/go/thrift"
	hs "github.com/beltran/gohive/hiveserver"
	"golang.org/x/crypto/bcrypt"

	"github.com/inari/inari/internal/engine/duck"
	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/testbed"
)

const smallAnswer = "GERMANY"

// securedSide is a gateway, and a session of one user on each of its transports.
type securedSide struct {
	system string
	login  hiveclient.Config
	binary *hiveclient.Session
	http   *hs.TCLIServiceClient
	handle *hs.TSessionHandle // of the session over HTTP
}

func measureSecurity(ctx context.Context, r *run) (err error) {
	lake, users, trail := filepath.Join(r.dir, "tpch"), filepath.Join(r.dir, "users"), filepath.Join(r.dir, "audit.jsonl")
	password := rand.Text()
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	if err != nil {
		return err
	}
	if err := errors.Join(duck.TPCH.Write(ctx, lake, 0.005), os.WriteFile(users, fmt.Appendf(nil, "root:%s\nann:%[1]s\n", hash), 0o600)); err != nil {
		return err
	}
	r.note("%s has htpasswd at bcrypt cost %d, an audit file, and a user who may read the table through a role; %s has none of these. Neither has TLS.", inari, bcrypt.DefaultCost, baseline)
	r.note("The two take turns, statement by statement. A sample is the mean of one round. The password has been verified before the first.")

	sides := []*securedSide{{system: inari}, {system: baseline}}
	for i, config := range []string{fmt.Sprintf("auth: {htpasswd: %q, admins: [root]}\naudit: {file: %q}\n", users, trail), ""} {
		g, launchErr := testbed.Launch(ctx, testbed.Options{Config: config + "engine: {spares: 0}", Lake: map[string]string{"default": lake}})
		if launchErr != nil {
			return launchErr
		}
		defer func() { err = errors.Join(err, g.Close()) }()
		if config != "" {
			if err := grantNation(ctx, hiveclient.Config{Address: g.Hive, User: "root", Password: password}); err != nil {
				return err
			}
		}
		if err := sides[i].connect(ctx, g, password); err != nil {
			return err
		}
		defer sides[i].binary.Close()
	}

	for _, c := range []struct {
		name string
		work func(*securedSide) error
	}{
		{"SELECT 1", func(s *securedSide) error { return expectCell(ctx, s.binary, "SELECT 1", "1") }},
		{figure{"One row of a small table", seconds}.name, func(s *securedSide) error { return expectCell(ctx, s.binary, smallSQL, smallAnswer) }},
		{"The same over HTTP, where every call signs in", func(s *securedSide) error { return s.lookUpOverHTTP(ctx) }},
		{"The same on a new connection and session", func(s *securedSide) error { return s.lookUpAfresh(ctx) }},
	} {
		if err := byTurns(r, figure{c.name, seconds}, sides, c.work); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	if written, err := os.Stat(trail); err != nil || written.Size() == 0 {
		return errors.Join(errors.New("nothing was audited"), err)
	}
	return nil
}

// byTurns makes a drift in the machine's speed fall on every side.
func byTurns(r *run, f figure, sides []*securedSide, work func(*securedSide) error) error {
	turns := r.size(100, 2)
	for round := -1; round < r.size(15, 1); round++ {
		totals := make([]float64, len(sides))
		for turn := range turns * len(sides) {
			i := turn % len(sides)
			took, err := timed(func() error { return work(sides[i]) })()
			if err != nil {
				return err
			}
			totals[i] += took
		}
		for i, side := range sides {
			if round >= 0 {
				r.record(f, side.system, totals[i]/float64(turns))
			}
		}
	}
	return nil
}

func grantNation(ctx context.Context, admin hiveclient.Config) error {
	session, err := hiveclient.Open(ctx, admin)
	if err != nil {
		return err
	}
	defer session.Close()
	for _, sql := range []string{"CREATE ROLE readers", "GRANT SELECT ON TABLE nation TO ROLE readers", "GRANT ROLE readers TO USER ann"} {
		if _, _, err := session.Query(ctx, sql); err != nil {
			return fmt.Errorf("%s: %w", sql, err)
		}
	}
	return nil
}

func (s *securedSide) connect(ctx context.Context, g *testbed.Gateway, password string) error {
	transport, err := thrift.NewTHttpClient("http://ann:" + password + "@" + g.HTTP + "/cliservice")
	if err != nil {
		return err
	}
	protocol := thrift.NewTBinaryProtocolConf(transport, nil)
	s.http = hs.NewTCLIServiceClient(thrift.NewTStandardClient(protocol, protocol))
	opened, err := s.http.OpenSession(ctx, hs.NewTOpenSessionReq())
	if err != nil || opened.SessionHandle == nil {
		return errors.Join(fmt.Errorf("open a session over HTTP: %v", opened), err)
	}
	s.handle, s.login = opened.SessionHandle, hiveclient.Config{Address: g.Hive, User: "ann", Password: password}
	s.binary, err = hiveclient.Open(ctx, s.login)
	return err
}

func expectCell(ctx context.Context, session *hiveclient.Session, sql, want string) error {
	_, rows, err := session.Query(ctx, sql)
	if err == nil && (len(rows) != 1 || rows[0][0] != want) {
		return fmt.Errorf("the answer is %v, not %s", rows, want)
	}
	return err
}

func (s *securedSide) lookUpAfresh(ctx context.Context) error {
	session, err := hiveclient.Open(ctx, s.login)
	if err != nil {
		return err
	}
	return errors.Join(expectCell(ctx, session, smallSQL, smallAnswer), session.Close())
}

func (s *securedSide) lookUpOverHTTP(ctx context.Context) error {
	started, err := s.http.ExecuteStatement(ctx, &hs.TExecuteStatementReq{SessionHandle: s.handle, Statement: smallSQL})
	if err != nil || started.OperationHandle == nil {
		return errors.Join(fmt.Errorf("execute: %v", started), err)
	}
	fetched, err := s.http.FetchResults(ctx, &hs.TFetchResultsReq{OperationHandle: started.OperationHandle, MaxRows: 10})
	if err != nil || fetched.Results == nil || fmt.Sprint(fetched.Results.Columns[0].StringVal.Values) != "["+smallAnswer+"]" {
		return errors.Join(fmt.Errorf("fetch: %v", fetched), err)
	}
	_, err = s.http.CloseOperation(ctx, &hs.TCloseOperationReq{OperationHandle: started.OperationHandle})
	return err
}
