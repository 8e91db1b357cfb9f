import { get, post } from "./api.js";
import { card, empty, failure, h, live, show, table } from "./dom.js";
import { gaps } from "./engines.js";
import { count, duration, short } from "./format.js";

export function functionsPage() {
  const name = h("input", { name: "function", required: true, autocomplete: "off" });
  const argument = h("textarea", { name: "argument", rows: 3, class: "mono", spellcheck: "false" });
  const call = h("button", { class: "primary" }, "Call");
  const answer = h("div", { class: "stack", role: "status" });

  async function onsubmit(event) {
    event.preventDefault();
    call.disabled = true;
    show(answer, h("span", { class: "soft" }, "Waiting for a worker's answer…"));
    const sent = performance.now();
    try {
      const { result } = await post("functions/call", { function: name.value, argument: argument.value });
      show(answer, h("pre", { class: "notice" }, result), h("span", { class: "soft" }, `Answered in ${duration(performance.now() - sent)}`));
    } catch (error) {
      show(answer, failure(error));
    }
    call.disabled = false;
    list.refresh();
  }

  function pick(f) {
    name.value = f.name;
    argument.focus();
  }
  const latency = (field) => (f) => (f.answered > f.failed ? duration(f[field] / 1000) : "–");
  const columns = [
    ["Function", (f) => h("span", { class: "mono" }, f.name)],
    ["Workers", (f) => (f.endpoint ? "SQL endpoint" : h("span", { class: f.workers === 0 && "bad" }, count(f.workers)))],
    ["Queued", (f) => h("span", { class: f.queued > 0 && "warn" }, count(f.queued)), "number"],
    ["Running", (f) => count(f.running), "number"],
    ["Calls a second", (f) => short(f.rate), "number"],
    ["Median", latency("p50Micros"), "number"],
    ["99th percentile", latency("p99Micros"), "number"],
    ["Answered", (f) => count(f.answered), "number"],
    ["Failed", (f) => count(f.failed + f.refused), "number"],
    ["", (f) => h("button", { class: "small", "data-key": f.name, onclick: () => pick(f) }, "Try"), "number"],
  ];
  const list = live(async () => {
    const functions = await get("functions");
    return [gaps(functions), h("section", { class: "card" }, table(columns, functions,
      empty("No functions", "Start a topology, or publish a query: ", h("code", {}, "CREATE ENDPOINT hello(who STRING) AS SELECT 'Hello, ' || who"))))];
  });
  return [list, card("Try a call",
    h("form", { class: "body", onsubmit }, h("label", {}, "Function", name), h("label", {}, "Argument", argument), h("div", {}, call), answer))];
}
