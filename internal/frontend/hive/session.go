package hive

import (
	"cmp"
	"context"
	"strconv"

	hs "github.com/beltran/gohive/hiveserver"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
)

const (
	// oldestVersion is the first with column-wise results, and the one that PyHive and
	// impyla ask for. JDBC drivers ask for later ones.
	oldestVersion = hs.TProtocolVersion_HIVE_CLI_SERVICE_PROTOCOL_V6
	newestVersion = hs.TProtocolVersion_HIVE_CLI_SERVICE_PROTOCOL_V11

	fetchSizeKey     = "hive.server2.thrift.resultset.default.fetch.size"
	defaultFetchSize = "10000"
)

func versionOf(s *session.Session) hs.TProtocolVersion { return hs.TProtocolVersion(s.Version()) }

func isPython(s *session.Session) bool { return versionOf(s) == oldestVersion }

func isKyuubi(s *session.Session) bool {
	_, named := s.Setting("kyuubi.client.version")
	return named
}

func (c *caller) openSession(ctx context.Context, request *hs.TOpenSessionReq) *hs.TOpenSessionResp {
	version := min(request.ClientProtocol, newestVersion)
	if version < oldestVersion {
		err := sqlerr.Unsupported.New("HiveServer2 protocol V%d is not supported. Use a client that speaks V6 (Hive 0.13) or later.", version+1)
		return &hs.TOpenSessionResp{Status: statusOf(err), ServerProtocolVersion: max(version, 0)}
	}
	if response := c.passOn(ctx, request); response != nil {
		return response
	}
	who := c.who
	// The transport's word comes first: impyla names the OS user here, whoever logs in.
	who.User = cmp.Or(who.User, request.GetUsername())
	s, err := c.sessions.Open(ctx, session.Client{
		Identity: who,
		Protocol: "hive",
		Version:  int(version),
		Settings: request.Configuration,
	})
	response := &hs.TOpenSessionResp{Status: statusOf(err), ServerProtocolVersion: version}
	if err == nil {
		c.remember(s)
		response.SessionHandle = &hs.TSessionHandle{SessionId: identifierOf(s.Handle())}
		// Hive's 4.x driver cannot connect without the first, or tell how nulls sort without the second.
		response.Configuration = map[string]string{fetchSizeKey: fetchSize(s), "hive.default.nulls.last": "false"}
		offerLaunch(s, response.Configuration)
	}
	return response
}

// fetchSize gives back the size that the client chose, because JDBC adopts the server's.
func fetchSize(s *session.Session) string {
	chosen, _ := s.Setting(fetchSizeKey)
	if rows, err := strconv.ParseInt(chosen, 10, 32); err != nil || rows <= 0 {
		return defaultFetchSize
	}
	return chosen
}

func (c *caller) closeSession(_ context.Context, request *hs.TCloseSessionReq) *hs.TCloseSessionResp {
	s, err := c.session(request.SessionHandle)
	if err == nil && (c.spare == nil || !c.spare(s)) {
		s.Close()
	}
	return &hs.TCloseSessionResp{Status: statusOf(err)}
}

// setClientInfo keeps nothing. JDBC pools and BI tools send an application name, and fail if it is refused.
func (c *caller) setClientInfo(_ context.Context, request *hs.TSetClientInfoReq) *hs.TSetClientInfoResp {
	_, err := c.session(request.SessionHandle)
	return &hs.TSetClientInfoResp{Status: statusOf(err)}
}
