import { cancel, get } from "./api.js";
import { badge, dangerButton, empty, failure, h, live, table } from "./dom.js";
import { count, duration, engineName, moment } from "./format.js";
import { edit } from "./sql.js";

function statement(e) {
  const facts = `Through ${e.protocol} on ${e.node}, in ${e.database}${e.engine && `, on ${e.engine}`}. In all: ${duration(e.totalMillis)}.`;
  return h("details", {},
    h("summary", { class: "mono", "data-key": e.id }, e.errorClass && h("span", { class: "bad" }, `${e.errorClass} `), e.statement.slice(0, 300)),
    h("div", {}, h("pre", {}, e.statement), e.error && failure({ message: e.error }), h("span", { class: "soft" }, facts),
      h("button", { class: "small", "data-key": `edit ${e.id}`, onclick: () => edit(e.statement) }, "Open in the editor")));
}

export function historyPage(me) {
  let pages = [""];
  function search() {
    pages = [""];
    list.refresh();
  }
  const text = h("input", { type: "search", class: "grow", placeholder: "Search statements", "aria-label": "Search statements", oninput: search });
  const user = h("input", { type: "search", placeholder: "User", "aria-label": "User", hidden: !me.admin, oninput: search });
  const state = h("select", { "aria-label": "State", onchange: search },
    h("option", { value: "" }, "Any state"), ["running", "finished", "failed", "canceled", "timed out", "closed"].map((s) => h("option", {}, s)));

  const columns = [
    ["Started", (e) => moment(e.startTime)],
    ["User", (e) => e.user],
    ["State", (e) => [badge(e.state), " ", e.state === "running" &&
      dangerButton("Cancel", `cancel ${e.id}`, `Cancel this statement of ${e.user}?`, () => cancel(e.id).then(list.refresh))]],
    ["Statement", statement, "wide"],
    ["Engine", (e) => engineName(e.engineType)],
    ["Rows", (e) => count(e.rows), "number"],
    ["Answer in", (e) => duration(e.answerMillis), "number"],
  ];
  const turnButton = (label, enabled, turn) =>
    h("button", { disabled: !enabled, "data-key": label, onclick: () => { turn(); list.refresh(); } }, label);

  const list = live(async () => {
    const wantsRunning = pages.length === 1 && ["", "running"].includes(state.value);
    const open = wantsRunning ? await get("admin/operations", { state: "running", users: user.value }) : [];
    const { entries, nextPage } = await get("history", { text: text.value, user: user.value, state: state.value, page: pages.at(-1), limit: 50 });
    const running = open.map((o) => o.run).reverse().filter((e) =>
      e.statement && e.statement.toLowerCase().includes(text.value.toLowerCase()) && !entries.some(({ id }) => id === e.id));
    const nothing = text.value || user.value || state.value
      ? empty("No statement matches", "Try fewer filters.")
      : empty("No statements yet", "What runs, from any client or ", h("a", { href: "#sql" }, "the editor"), ", is listed here.");
    return [
      h("section", { class: "card" }, table(columns, [...running, ...entries], nothing)),
      (nextPage || pages.length > 1) && h("div", { class: "row" },
        turnButton("Newer", pages.length > 1, () => pages.pop()), turnButton("Older", nextPage, () => pages.push(nextPage))),
    ];
  }, 3000);
  return [h("div", { class: "row" }, text, user, state), list];
}
