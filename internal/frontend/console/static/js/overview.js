import { get } from "./api.js";
import { chart } from "./chart.js";
import { h, live } from "./dom.js";
import { count, duration, short } from "./format.js";

const tile = (name, value, note) =>
  h("div", { class: "card tile" }, h("span", { class: "soft" }, name), h("b", {}, value), h("span", { class: "soft" }, note));

async function render() {
  const { node, samples } = await get("overview");
  const now = samples.at(-1);
  const times = samples.map((s) => s.time);
  const level = (field) => samples.map((s) => s[field]);
  const growth = (field) => samples.map((s, i) => s[field] - samples[Math.max(i - 1, 0)][field]);
  const ratio = (above, below, unit) => growth(above).map(((bases) => (n, i) => (n / bases[i] || 0) * unit)(growth(below)));
  const rate = (field) => ratio(field, "time", 1000);
  return [
    h("div", { class: "tiles" },
      tile("Sessions", count(now.sessions), `${count(now.running)} at work`),
      tile("Engines", count(now.engines), `${count(now.busyEngines)} busy`),
      tile("Statements", count(now.statementsTotal), `${count(now.failuresTotal)} failed`),
      tile("Function calls", count(now.callsTotal), `${count(now.queuedCalls)} queued`)),
    h("div", { class: "pair" },
      chart("Statements a second", times, [
        { name: "all", tone: "busy", values: rate("statementsTotal") }, { name: "failed", tone: "bad", values: rate("failuresTotal") }], short),
      chart("Time to answer", times, [{ name: "mean", tone: "accent", values: ratio("answerMicrosTotal", "statementsTotal", 0.001) }], duration),
      chart("Calls a second", times, [
        { name: "all", tone: "good", values: rate("callsTotal") }, { name: "failed", tone: "bad", values: rate("callFailuresTotal") }], short),
      chart("Sessions and engines", times, [
        { name: "sessions", tone: "busy", values: level("sessions") }, { name: "engines", tone: "warn", values: level("engines") }], short)),
    h("span", { class: "soft" }, `The node ${node}, since it started. `, h("a", { href: "#ring" }, "The ring"), " shows every node's load."),
  ];
}

export const overviewPage = () => live(render);
