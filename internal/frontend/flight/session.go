package flight

import (
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight"
	flightpb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	grpcpeer "google.golang.org/grpc/peer"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// A session's handle goes to its client both ways: ADBC hands back the token, and JDBC the cookie too.
const (
	tokenPrefix = "Bearer inari-session."
	cookieName  = "arrow_flight_session_id"
)

func encodeHandle(h session.Handle) []byte { return slices.Concat(h.ID[:], h.Secret[:]) }

func spellHandle(h session.Handle) string {
	return base64.RawURLEncoding.EncodeToString(encodeHandle(h))
}

func decodeHandle(encoded []byte) session.Handle {
	half := len(encoded) / 2
	return session.HandleOf(encoded[:half], encoded[half:])
}

// presented returns the handle of the session that a call names, if it names one.
func presented(ctx context.Context) (h session.Handle, given bool) {
	var text string
	for _, value := range metadata.ValueFromIncomingContext(ctx, "authorization") {
		if token, ok := strings.CutPrefix(value, tokenPrefix); ok {
			text = token
		}
	}
	jar := http.Request{Header: http.Header{"Cookie": metadata.ValueFromIncomingContext(ctx, "cookie")}}
	if cookie, err := jar.Cookie(cookieName); err == nil && text == "" {
		text = cookie.Value
	}
	encoded, _ := base64.RawURLEncoding.DecodeString(text) // what is malformed names nothing
	return decodeHandle(encoded), text != ""
}

// sessionOf finds a call's session, or signs its client in and opens one.
func (s *Server) sessionOf(conn *connection, stream grpc.ServerStream, fresh bool) (*session.Session, error) {
	ctx := stream.Context()
	if h, given := presented(ctx); given && !fresh {
		named, err := s.sessions.Resume(h)
		if err != nil {
			return nil, err
		} else if named.Protocol() != Protocol {
			return nil, session.NoSession.New("The session %s is not one of Flight SQL.", h)
		}
		conn.named(named)
		return named, nil
	}
	headers, _ := metadata.FromIncomingContext(ctx)
	p, _ := grpcpeer.FromContext(ctx)
	host, _, _ := net.SplitHostPort(p.Addr.String())
	who, err := s.config.SignIn(ctx, authorizationIn(headers), host)
	if err != nil {
		return nil, err
	}
	settings, err := settingsIn(headers)
	if err != nil {
		return nil, err
	}
	opened, err := conn.session(wish{who.User, fmt.Sprintf("%q", settings)}, fresh, func() (*session.Session, error) {
		return s.sessions.Open(ctx, session.Client{Identity: who, Protocol: Protocol, Settings: settings})
	})
	if err != nil {
		return nil, err
	}
	text := spellHandle(opened.Handle())
	return opened, stream.SetHeader(metadata.Pairs("authorization", tokenPrefix+text, "set-cookie", cookieName+"="+text))
}

// authorizationIn pads Basic credentials, which Arrow's Go client sends without.
func authorizationIn(headers metadata.MD) string {
	values := headers.Get("authorization")
	if len(values) == 0 {
		return ""
	}
	if credentials, ok := strings.CutPrefix(values[0], "Basic "); ok {
		return values[0] + strings.Repeat("=", -len(credentials)&3)
	}
	return values[0]
}

// settingsIn reads the headers that drivers make of their options. gRPC has put their names in lower
// case, which Spark would not know, so the header "settings" can hold any as a URL's query does.
func settingsIn(headers metadata.MD) (map[string]string, error) {
	settings := map[string]string{}
	for name, values := range headers {
		switch key, known := setting.Respell(name); {
		case name == "database" || name == "schema":
			settings["use:database"] = values[0]
		case known || strings.HasPrefix(name, "kyuubi.") || strings.HasPrefix(name, "hive."):
			settings[key] = values[0]
		case strings.HasPrefix(name, "spark."):
			return nil, sqlerr.Unsupported.New("A header's name has lost its capitals, so %s may not be what Spark calls it. Send it as settings: KEY=VALUE&KEY=VALUE.", name)
		case name == "settings":
			pairs, err := url.ParseQuery(strings.Join(values, "&"))
			if err != nil {
				return nil, sqlerr.BadArgument.New("The header settings must be KEY=VALUE&KEY=VALUE, escaped as in a URL.")
			}
			for key := range pairs {
				settings[key] = pairs.Get(key)
			}
		}
	}
	return settings, nil
}

// SetSessionOptions takes settings, and the two options that ADBC and JDBC have for where names are looked up.
func (c *call) SetSessionOptions(ctx context.Context, request *flight.SetSessionOptionsRequest) (*flight.SetSessionOptionsResult, error) {
	for name, option := range request.SessionOptions {
		value, isText := option.OptionValue.(*flightpb.SessionOptionValue_StringValue)
		var sql string
		switch {
		case option.OptionValue == nil:
			sql = "RESET " + sqlerr.Quote(name)
		case !isText:
			return nil, sqlerr.Unsupported.New("The value of the session option %s must be a string.", sqlerr.Quote(name))
		case name == "catalog":
			sql = "SET CATALOG " + sqlerr.Quote(value.StringValue)
		case name == "schema":
			sql = "USE " + sqlerr.Quote(value.StringValue)
		default:
			sql = "SET " + sqlerr.Quote(name) + " = " + sqlerr.Quote(value.StringValue)
		}
		op, err := c.session.Run(ctx, session.Statement{SQL: sql, Verbatim: true})
		if err != nil {
			return nil, err
		}
		op.Close()
	}
	return &flight.SetSessionOptionsResult{}, nil
}

func (c *call) GetSessionOptions(context.Context, *flight.GetSessionOptionsRequest) (*flight.GetSessionOptionsResult, error) {
	options, err := flight.NewSessionOptionValues(map[string]any{"catalog": catalog.Name, "schema": c.session.Info().Database})
	return &flight.GetSessionOptionsResult{SessionOptions: options}, err
}

func (c *call) CloseSession(context.Context, *flight.CloseSessionRequest) (*flight.CloseSessionResult, error) {
	c.session.Close()
	return &flight.CloseSessionResult{Status: flight.CloseSessionResultClosed}, nil
}
