import { get, remove } from "./api.js";
import { badge, card, dangerButton, empty, h, live, table } from "./dom.js";
import { age, bytes, count, engineName, plural } from "./format.js";

const shownSessions = 500;

export const gaps = (list) => list.unreachable && h("p", { class: "notice warn" }, `Not listed, for want of an answer: ${list.unreachable}.`);

export function enginesPage() {
  const stop = (e) => dangerButton("Stop", `${e.node} ${e.namespace}`,
    `Stop the engine ${e.namespace}? What it is running fails, and its next statement starts another.`,
    () => remove("admin/engine", { namespace: e.namespace, kill: true }).then(page.refresh));
  const close = (s) => dangerButton("Close", s.identifier,
    `Close this session of ${s.user}? Its statements stop, and its client must connect again.`,
    () => remove(`admin/sessions/${s.identifier}`).then(page.refresh));

  const engineColumns = [
    ["Share key", (e) => (e.namespace ? h("span", { class: "mono" }, e.namespace) : h("span", { class: "soft" }, "for the next tenant"))],
    ["Type", (e) => engineName(e.engineType)],
    ["State", (e) => badge(e.state)],
    ["Node", (e) => e.node],
    ["Statements", (e) => count(e.statements), "number"],
    ["Memory granted", (e) => (e.memoryLimit ? bytes(e.memoryLimit) : "–"), "number"],
    ["Age", (e) => age(Date.now() - e.startTime), "number"],
    ["", (e) => e.namespace && stop(e), "number"],
  ];
  const sessionColumns = [
    ["User", (s) => [s.user, s.realUser !== s.user && h("span", { class: "soft" }, ` by ${s.realUser}`)]],
    ["Protocol", (s) => s.protocol],
    ["From", (s) => s.ipAddr],
    ["Database", (s) => s.database],
    ["Node", (s) => s.node],
    ["State", (s) => badge(s.runningOperations ? "running" : "idle")],
    ["Operations", (s) => count(s.totalOperations), "number"],
    ["Last used", (s) => age(s.idleTime), "number"],
    ["", close, "number"],
  ];

  const page = live(async () => {
    const [engines, sessions] = await Promise.all([get("admin/engine", { spares: true }), get("admin/sessions")]);
    const listed = engines.filter((e) => e.state !== "unreachable");
    return [
      gaps(sessions) || gaps(engines),
      card("Engines", table(engineColumns, listed, empty("No engines", "One starts with the first statement that needs it."))),
      card("Sessions", table(sessionColumns, sessions.slice(-shownSessions), empty("No sessions", "Connect with beeline, JDBC, ADBC or the editor.")),
        sessions.length > shownSessions && empty(`The latest ${shownSessions} of ${plural(sessions.length, "session")}`)),
    ];
  });
  return page;
}
