package hive

import (
	"context"

	hs "github.com/beltran/gohive/hiveserver"

	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/wire/hiveterms"
)

// getInfo starts no engine: connection pools use it as their health check.
func (c *caller) getInfo(_ context.Context, request *hs.TGetInfoReq) *hs.TGetInfoResp {
	s, err := c.session(request.SessionHandle)
	if err == nil {
		if value := hiveterms.Info(request.InfoType, s.User()); value != nil {
			return &hs.TGetInfoResp{Status: statusOf(nil), InfoValue: value}
		}
		err = sqlerr.Unsupported.New("GetInfo has no information of type %d.", request.InfoType)
	}
	// The value is required even of a failure; without it clients drop the connection.
	return &hs.TGetInfoResp{Status: statusOf(err), InfoValue: &hs.TGetInfoValue{StringValue: new("")}}
}
