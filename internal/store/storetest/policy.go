package storetest

import (
	"context"
	"fmt"
	"slices"

	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/query"
	"github.com/inari/inari/internal/store"
)

// rootAlone is a directory whose only admin is root.
type rootAlone struct{ identity.Open }

func (rootAlone) Standing(_ context.Context, id identity.Identity) (identity.Standing, error) {
	return identity.Standing{Admin: id.User == "root"}, nil
}

// access returns a user's rights as a node that has just started finds them.
func (t place) access(s *store.Store, user string) *policy.Access {
	t.Helper()
	return t.fresh(policy.NewKeeper(s, rootAlone{}), user)
}

func (t place) fresh(k *policy.Keeper, user string) *policy.Access {
	t.Helper()
	a, err := k.Fresh(t.Context(), identity.Identity{User: user})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func (t place) as(s *store.Store, user string) context.Context {
	return t.access(s, user).Context(t.Context())
}

func selectFor(user string) []policy.Grant {
	return []policy.Grant{{To: policy.Principal{Kind: policy.User, Name: user}, Privilege: policy.Select}}
}

func filterFor(user string) policy.Rule {
	return policy.Rule{Name: "f", To: []policy.Principal{{Kind: policy.User, Name: user}}, Text: "false"}
}

func testPolicyFollowsObjects(t place) {
	s, other := t.open(), policy.NewKeeper(t.open(), rootAlone{})
	first, second, endpoint := policy.Table("d", "t"), policy.Table("default", "u"), policy.Endpoint("top")
	wantBob := func(want string) {
		t.Helper()
		for _, bob := range []*policy.Access{t.fresh(other, "bob"), t.access(s, "bob")} { // by changes, and from nothing
			got := ""
			for _, o := range bob.Objects() {
				got += fmt.Sprintf("%s of %s with %d rules; ", o, bob.Owner(o), len(bob.Rules(o)))
			}
			if got != want {
				t.Errorf("bob sees %q, want %q", got, want)
			}
		}
	}
	t.want(s.CreateDatabase(t.as(s, "ann"), "d", nil), nil)
	t.want(s.Create(t.as(s, "cy"), table("d", "t", "1")), nil)
	t.want(t.access(s, "cy").Grant(t.Context(), first, selectFor("bob")), nil)
	t.want(t.access(s, "ann").AddRule(t.Context(), first, filterFor("bob"), false), nil)
	t.want(s.Swap(t.Context(), table("d", "t", "1"), "2"), nil)
	wantBob("the database `d` of ann with 0 rules; `d`.`t` of cy with 1 rules; ")

	t.want(s.Rename(t.Context(), store.Table, "d", "t", "default", "u"), nil)
	t.want(s.Create(t.as(s, "ann"), table("d", "t", "3")), nil)
	wantBob("`default`.`u` of cy with 1 rules; ")
	_, err := s.Drop(t.Context(), store.Table, second.Database, second.Name)
	t.want(err, nil)
	wantBob("")

	t.want(t.access(s, "ann").Grant(t.Context(), policy.Database("d"), selectFor("bob")), nil)
	_, err = s.DropDatabase(t.Context(), "d", true)
	t.want(err, nil)
	t.want(s.CreateDatabase(t.Context(), "d", nil), nil)
	wantBob("")

	e := query.Endpoint{Name: "Top", Owner: "ann", Query: "SELECT 1"}
	t.put(s, e, false, true)
	t.want(t.access(s, "ann").Grant(t.Context(), endpoint, []policy.Grant{{To: selectFor("bob")[0].To, Privilege: policy.Execute}}), nil)
	t.put(s, e, true, true)
	t.want(s.DeleteEndpoint(t.Context(), "cy", "top"), nil)
	wantBob("the endpoint `top` of ann with 0 rules; ")
	t.want(s.DeleteEndpoint(t.Context(), "ann", "top"), nil)
	t.put(s, e, false, true)
	wantBob("")

	// A node that has slept through the clearing of a dropped object's row does not keep the object.
	t.want(s.Create(t.as(s, "bob"), table("d", "t", "4")), nil)
	wantBob("`d`.`t` of bob with 0 rules; ")
	_, err = s.Drop(t.Context(), store.Table, "d", "t")
	t.want(err, nil)
	db := t.raw(`UPDATE policy_version SET version = version + 20000`)
	t.want(t.access(s, "root").CreateRole(t.Context(), "r"), nil)
	wantBob("")
	var left int
	if err := db.QueryRowContext(t.Context(), `SELECT count(*) FROM policy WHERE dropped`).Scan(&left); err != nil || left > 0 {
		t.Errorf("%d rows of dropped objects are left, %v", left, err)
	}
}

func testStaleChecks(t place) {
	s := t.open()
	t.want(s.CreateDatabase(t.as(s, "ann"), "d", nil), nil)
	t.want(s.Create(t.as(s, "ann"), table("d", "t", "1")), nil)
	ann := t.access(s, "ann")
	_, err := s.DropDatabase(t.Context(), "d", true)
	t.want(err, nil)
	t.want(s.CreateDatabase(t.as(s, "bob"), "d", nil), nil)
	t.want(s.Create(t.as(s, "bob"), table("d", "t", "2")), nil)

	ctx := ann.Context(t.Context())
	_, dropped := s.Drop(ctx, store.Table, "d", "t")
	_, droppedAll := s.DropDatabase(ctx, "d", true)
	for change, err := range map[string]error{
		"drop": dropped, "drop database": droppedAll,
		"swap":   s.Swap(ctx, table("d", "t", "2"), "3"),
		"rename": s.Rename(ctx, store.Table, "d", "t", "default", "t"),
		"create": s.Create(ctx, table("d", "u", "4")),
		"alter":  s.AlterDatabase(ctx, "d", func(map[string]string) {}),
		"grant":  ann.Grant(ctx, policy.Table("d", "t"), selectFor("ann")),
	} {
		if !policy.Stale.Has(err) {
			t.Errorf("%s, by rights on what had the name before: %v", change, err)
		}
	}
	if all, err := s.Entries(t.Context(), "d"); err != nil || !slices.Equal(all, []store.Entry{table("d", "t", "2")}) {
		t.Errorf("the database holds %v, %v", all, err)
	}
}

// testRenamesBetweenLooks has another node swap the names of a filtered and a plain table at each
// point of a reader's look.
func testRenamesBetweenLooks(t place) {
	writer, reader := t.open(), t.open()
	o, root := policy.Table("default", "a"), func() *policy.Access { return t.access(writer, "root") }
	t.want(writer.Create(t.Context(), table("default", "a", "filtered")), nil)
	t.want(writer.Create(t.Context(), table("default", "b", "plain")), nil)
	t.want(root().Grant(t.Context(), policy.Database("default"), selectFor("bob")), nil)
	t.want(root().AddRule(t.Context(), o, filterFor("bob"), false), nil)
	swap := func() {
		for _, names := range [][2]string{{"a", "c"}, {"b", "a"}, {"c", "b"}} {
			t.want(writer.Rename(t.Context(), store.Table, "default", names[0], "default", names[1]), nil)
		}
	}
	keeper := policy.NewKeeper(reader, rootAlone{})
	for _, when := range []string{"before", "before", "after", "after", "both", "before", "both"} {
		var e store.Entry
		calls := 0
		a, err := t.fresh(keeper, "bob").Look(t.Context(), o, func(*policy.Access) (err error) {
			if calls++; calls == 1 && when != "after" {
				swap()
			}
			e, err = reader.Entry(t.Context(), "default", "a")
			if calls == 1 && when != "before" {
				swap()
				t.fresh(keeper, "cy")
			}
			return err
		})
		if err != nil || a.Restricted(o) != (e.Value == "filtered") {
			t.Fatalf("with a swap %s the read, the %s table came with the other's rules, %v", when, e.Value, err)
		}
	}
}

func testRacingGrants(t place) {
	const writers = 8
	s := t.open()
	t.want(s.Create(t.Context(), table("default", "t", "1")), nil)
	t.race(writers, func(i int, s *store.Store) {
		name := fmt.Sprint("u", i)
		t.want(t.access(s, "root").Grant(t.Context(), policy.Table("default", "t"), selectFor(name)), nil)
		t.want(s.Create(t.Context(), table("default", name, "1")), nil)
		t.want(s.Rename(t.Context(), store.Table, "default", name, "default", name+"x"), nil)
	})
	root := t.access(s, "root")
	if grants, objects := len(root.Grants(policy.Table("default", "t"))), len(root.Objects()); grants != writers || objects != writers+1 {
		t.Errorf("there are %d grants and %d objects after %d writers", grants, objects, writers)
	}
}

func testUpgradeToPolicy(t place) {
	s := t.open()
	t.want(s.Create(t.as(s, "ann"), table("default", "t", "1")), nil)
	t.put(s, query.Endpoint{Name: "Top", Owner: "ann", Query: "SELECT 1"}, false, true)
	t.raw(`DROP TABLE history`, `DROP TABLE policy`, `DROP TABLE policy_version`, `DELETE FROM inari_versions WHERE version_id >= 5`)
	s = t.open()
	t.want(t.access(s, "root").Grant(t.Context(), policy.Database("default"), selectFor("bob")), nil)
	o, ann := policy.Table("default", "t"), t.access(s, "ann")
	if ann.Sees(o) || !ann.Owns(policy.Endpoint("top")) || !t.access(s, "bob").May(policy.Select, o) {
		t.Error("want the endpoint to keep its owner, and the table to have none but follow its database")
	}
}
