import { failure, h, show } from "./dom.js";
import { list } from "./session.js";

const quote = (name) => (/^[a-z_]\w*$/i.test(name) ? name : `\`${name.replaceAll("`", "``")}\``);
const pattern = (name) => name.replace(/[\\%_]/g, "\\$&");
const note = (text) => h("div", { class: "leaf soft" }, text);

async function fill(parent, children, whenEmpty) {
  show(parent, note("Loading…"));
  try {
    const found = await children();
    show(parent, found.length ? found : note(whenEmpty));
  } catch (error) {
    show(parent, failure(error));
  }
}

/** A branch is listed anew each time it is opened. */
function branch(label, children, whenEmpty, open = false) {
  const below = h("div");
  return h("details", { open, ontoggle: ({ target }) => target.open && fill(below, children, whenEmpty) }, h("summary", { title: label }, label), below);
}

/** The databases, tables and columns. It adds the names that it has seen to words, and calls insert for one that is picked. */
export function schemaTree(words, insert) {
  const leaf = (label, kind, text) =>
    h("button", { class: "plain leaf", title: `${label} ${kind}`, onclick: () => insert(text) }, h("span", {}, label), h("span", { class: "soft" }, kind));

  async function columns(database, table) {
    const rows = await list("columns", { schemaName: pattern(database), tableName: pattern(table) });
    const own = rows.filter((row) => row.TABLE_NAME === table && row.TABLE_SCHEM === database);
    for (const row of own) words.set(quote(row.COLUMN_NAME), "column");
    return [
      leaf("Query it", "↵", `SELECT * FROM ${quote(database)}.${quote(table)} LIMIT 100;\n`),
      own.map((row) => leaf(row.COLUMN_NAME, row.TYPE_NAME.toLowerCase(), quote(row.COLUMN_NAME))),
    ];
  }
  async function tables(database) {
    const own = (await list("tables", { schemaName: pattern(database) })).filter((row) => row.TABLE_SCHEM === database);
    for (const row of own) words.set(quote(row.TABLE_NAME), "table");
    return own.map((row) => branch(row.TABLE_NAME, () => columns(database, row.TABLE_NAME)));
  }
  const databases = async () =>
    (await list("schemas")).map(({ TABLE_SCHEM: name }, i) => branch(name, () => tables(name), "No tables", i === 0));

  const tree = h("div", { class: "tree" });
  const refresh = () => fill(tree, databases, "No databases");
  refresh();
  return h("section", { class: "card" },
    h("header", {}, h("h2", { class: "grow" }, "Tables"), h("button", { class: "small", onclick: refresh }, "Refresh")), tree);
}
