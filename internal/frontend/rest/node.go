package rest

import (
	"cmp"
	_ "embed"
	"net"
	"net/http"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/inari/inari/internal/cluster"
)

//go:embed openapi.yaml
var description []byte

func describeAPI(w http.ResponseWriter, _ *http.Request, _ viewer) error {
	var document object
	if err := yaml.Unmarshal(description, &document); err != nil {
		return err
	}
	return reply(w, document)
}

func (*API) ping(w http.ResponseWriter, _ *http.Request, _ viewer) error { return replyText(w, "pong") }

func (a *API) version(w http.ResponseWriter, _ *http.Request, _ viewer) error {
	return reply(w, object{"version": a.Version})
}

func (a *API) overview(w http.ResponseWriter, _ *http.Request, v viewer) error {
	return reply(w, object{"version": a.Version, "node": a.Node.Self().Host, "user": v.User, "admin": v.admin, "checked": v.Method != "", "samples": a.Samples()})
}

// instance is Kyuubi's word for the host:port of a node's REST API.
func (a *API) instance() string { return cmp.Or(a.Node.Self().HTTP, a.Node.Self().Host) }

func (a *API) listServers(w http.ResponseWriter, _ *http.Request, _ viewer) error {
	list := []object{}
	for _, m := range a.Node.View().Members() {
		if m.Serving() {
			instance := cmp.Or(m.Hive, m.HTTP, m.GRPC)
			_, port, _ := net.SplitHostPort(instance)
			number, _ := strconv.Atoi(port)
			list = append(list, object{
				"nodeName": cluster.FormatID(m.ID), "namespace": "", "instance": instance, "host": m.Host, "port": number,
				"attributes": map[string]string{"serverUri": instance}, "status": "Running",
			})
		}
	}
	return reply(w, list)
}

func (a *API) refresh(w http.ResponseWriter, r *http.Request, _ viewer) error {
	switch what := r.PathValue("what"); {
	case slices.Contains([]string{"hadoop_conf", "kubernetes_conf", "unlimited_users", "deny_users", "deny_ips"}, what):
		return refusal(http.StatusNotImplemented, "Inari has no %s to refresh; refresh/user_defaults_conf reads all its settings again", what)
	case what != "user_defaults_conf":
		NotFound(w, r)
		return nil
	}
	if err := a.Reload(); err != nil {
		return refusal(http.StatusConflict, "the settings stay as they were: %v", err)
	}
	return replyText(w, "Refresh the user defaults conf successfully.")
}
