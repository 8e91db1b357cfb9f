package rest

import (
	"net/http"
	"unicode/utf8"

	"github.com/inari/inari/internal/function"
)

func partyOf(v viewer) function.Party {
	return function.Party{Identity: v.Identity, Protocol: Protocol}
}

func (a *API) listFunctions(w http.ResponseWriter, r *http.Request, v viewer) error {
	stats, missing := a.Functions.List(r.Context(), partyOf(v))
	w.Header()[UnreachableHeader] = missing
	list := make([]object, len(stats))
	for i, f := range stats {
		list[i] = object{
			"name": f.Name, "endpoint": f.Endpoint, "partitions": max(f.Partitions, 1), "workers": f.Workers,
			"queued": f.Queued, "running": f.Running, "answered": f.Answered, "failed": f.Failed, "refused": f.Refused,
			"rate": f.Rate, "p50Micros": f.P50.Microseconds(), "p99Micros": f.P99.Microseconds(),
		}
	}
	return reply(w, list)
}

func (a *API) callFunction(w http.ResponseWriter, r *http.Request, v viewer) error {
	var request struct {
		Function string `json:"function"`
		Argument string `json:"argument"`
		Key      string `json:"key"`
		Timeout  int64  `json:"timeout"`
	}
	if err := decode(w, r, &request, true); err != nil {
		return err
	}
	result, err := a.Functions.Execute(r.Context(), function.Request{
		Function: request.Function, Args: request.Argument, Key: request.Key, From: partyOf(v), Caller: v.Address, Timeout: seconds(request.Timeout),
	})
	if err != nil {
		return err
	}
	if !utf8.ValidString(result) {
		return refusal(http.StatusBadGateway, "the call ran, but its result is not UTF-8, which JSON cannot hold; /drpc gives a result's bytes")
	}
	return reply(w, object{"result": result})
}
