import { apiURL, cancel, get, post } from "./api.js";
import { badge, empty, failure, h, show } from "./dom.js";
import { openEditor } from "./editor.js";
import { count, duration, engineName, plural } from "./format.js";
import { schemaTree } from "./schema.js";
import { close, start } from "./session.js";

const shownRows = 1000;
const shownCharacters = 10_000; // of a cell

function grid({ columns, rows }) {
  const styles = columns.map(({ type }) => (/^(\w*INT|DECIMAL.*|FLOAT|DOUBLE)$/.test(type) ? "number" : undefined));
  const cell = (text, i) => {
    if (text === null) return h("td", { class: `null ${styles[i] ?? ""}` }, "NULL");
    const shown = text.length > shownCharacters ? `${text.slice(0, shownCharacters)}…` : text;
    return h("td", { class: styles[i], title: text.length > 50 && shown }, shown);
  };
  return h("table", { class: columns.length === 1 ? "grid single" : "grid" },
    h("thead", {}, h("tr", {}, h("th", { "aria-label": "Row" }),
      columns.map(({ name, type }, i) => h("th", { scope: "col", class: styles[i] }, name, h("small", {}, type.toLowerCase()))))),
    h("tbody", {}, rows.slice(0, shownRows).map((row, n) => h("tr", {}, h("td", { class: "number" }, n + 1), row.map(cell)))));
}

function buildBench() {
  const status = h("span", { class: "row grow", role: "status" }, h("h2", {}, "Result"));
  const downloads = h("span", { class: "row" });
  const outcome = h("div", { class: "outcome", tabindex: 0, "aria-label": "Result" },
    empty("Nothing has run yet", "Write Spark SQL above, or open a table on the left. With a selection, only that runs."));
  const runButton = h("button", { class: "primary", onclick: run }, "Run", h("kbd", {}, "Ctrl ↵"));
  const cancelButton = h("button", { disabled: true, onclick: stop }, "Cancel");
  let operation, stopped;

  function stop() {
    stopped = true;
    if (operation) cancel(operation).catch((error) => show(outcome, failure(error)));
  }

  async function follow(place) {
    const [progress, elapsed, log] = [h("progress", { "aria-label": "Progress" }), h("span", { class: "soft" }), h("pre", { class: "soft" })];
    show(status, badge("running"), place, progress, elapsed);
    for (;;) {
      const event = await get(`operations/${operation}/event`, { wait: 400 });
      if (event.state !== "RUNNING_STATE") return event;
      if (event.progress.progressedPercentage > 0) progress.value = event.progress.progressedPercentage;
      elapsed.textContent = duration(event.run.answerMillis);
      const { logRowSet } = await get(`operations/${operation}/log`);
      log.append(...logRowSet.filter((line) => !/Stage-|Job 1|Total jobs/.test(line)).map((line) => `${line}\n`));
      show(outcome, log);
    }
  }

  async function download(statement, format) {
    const path = () => `operations/${operation}/result`;
    // A link would show no refusal, so one row is asked for first.
    await get(path(), { maxrows: 1 }).catch(async (error) => {
      if (error.errorClass !== "INVALID_CURSOR.POSITION_NOT_AVAILABLE") throw error;
      // Only a query's result is so long that its start is let go.
      close(operation);
      operation = await start("statement", { statement, runAsync: true });
      await get(`operations/${operation}/resultsetmetadata`);
    });
    h("a", { href: apiURL(path(), { format }), download: true }).click();
  }

  /** Reports whether the next statement may follow. */
  async function runOne(statement, place) {
    if (operation) close(operation);
    operation = undefined;
    show(downloads);
    show(outcome);
    operation = await start("statement", { statement, runAsync: true });
    if (stopped) stop();
    const { run, exception } = await follow(place);
    const timing = h("span", { class: "soft" }, `${duration(run.answerMillis)} on ${run.engineType ? "" : "the "}${engineName(run.engineType)}`);
    if (exception) {
      show(status, badge(run.state), place, timing);
      show(outcome, run.state === "canceled" ? empty("Canceled") : failure(exception));
      return false;
    }
    const result = await get(`operations/${operation}/result`, { format: "text", maxrows: shownRows + 1 });
    let size = result.rowCount > shownRows ? `First ${count(shownRows)} rows` : plural(result.rowCount, "row");
    if (result.columns.length === 0) {
      size = result.changedRows === undefined ? "" : `${plural(result.changedRows, "row")} changed`;
      show(outcome, empty("Done", "The statement returns no rows."));
    } else {
      show(outcome, grid(result), result.rowCount === 0 && empty("No rows"));
      const button = (label, format) => h("button", { class: "small", onclick: () => download(statement, format).catch((error) => outcome.prepend(failure(error))) }, label);
      show(downloads, h("span", { class: "soft" }, "Download"), button("CSV", "excel"), button("JSON", "json"), button("Arrow", "arrow"));
    }
    show(status, badge("finished"), place, h("b", {}, size), timing);
    return !stopped;
  }

  async function run() {
    const script = (await editor).chosen();
    if (runButton.disabled) return;
    [runButton.disabled, cancelButton.disabled, stopped] = [true, false, false];
    try {
      const { statements } = await post("sql/split", { script });
      for (const [i, statement] of statements.entries()) {
        if (!(await runOne(statement, statements.length > 1 && h("span", {}, `Statement ${i + 1} of ${statements.length}`)))) break;
      }
    } catch (error) {
      show(status, badge("failed"));
      show(outcome, failure(error));
    }
    [runButton.disabled, cancelButton.disabled] = [false, true];
  }

  function onkeydown(event) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run();
  }

  const writing = h("section", { class: "card", onkeydown },
    h("div", { class: "bar row" }, runButton, cancelButton, h("span", { class: "grow" }), h("span", { class: "soft" }, "Spark SQL")));
  const words = new Map();
  const editor = openEditor(writing, {
    text: sessionStorage.draft ?? "", words, onChange: (text) => (sessionStorage.draft = text.slice(0, 1 << 20)),
  });
  const tree = schemaTree(words, async (text) => {
    (await editor).insert(text);
    (await editor).focus();
  });
  const results = h("section", { class: "card" }, h("div", { class: "bar row" }, status, downloads), outcome);
  return { editor, element: h("div", { class: "bench" }, tree, h("div", { class: "work" }, writing, results)) };
}

let bench; // kept while other pages are shown, with its result and whatever is running

export function sqlPage() {
  bench ??= buildBench();
  bench.editor.then((editor) => editor.focus());
  return bench.element;
}

export async function edit(statement) {
  bench ??= buildBench();
  (await bench.editor).set(statement);
  location.hash = "sql";
}
