// Everything on a page is built here, from elements and text nodes. No string is ever read as markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces an element's content. What has the same data-key as before keeps the focus, and stays open. */
export function show(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  const open = new Set([...parent.querySelectorAll("details[open] > [data-key]")].map((e) => e.dataset.key));
  const scrolled = [...parent.querySelectorAll(".scroll")].map((e) => e.scrollLeft);
  parent.replaceChildren(...present(children));
  parent.querySelectorAll(".scroll").forEach((e, i) => (e.scrollLeft = scrolled[i] ?? 0));
  for (const element of parent.querySelectorAll("[data-key]")) {
    if (open.has(element.dataset.key)) element.parentElement.open = true;
    if (element.dataset.key === focused) element.focus({ preventScroll: true });
  }
}

export const card = (title, ...children) => h("section", { class: "card" }, h("header", {}, h("h2", {}, title)), children);

export const empty = (title, ...hint) => h("div", { class: "empty" }, h("b", {}, title), hint);

export const failure = (error) => h("pre", { class: "notice bad", role: "alert" }, error.message);

const tones = {
  good: ["finished", "idle", "up"],
  busy: ["running", "busy", "starting", "joining"],
  bad: ["failed", "timed out", "down", "unreachable"],
  warn: ["canceled", "waiting", "finishing", "draining", "leaving"],
};

export const badge = (state) =>
  h("span", { class: `badge ${Object.keys(tones).find((tone) => tones[tone].includes(state)) ?? "soft"}` }, state);

/** Each column is [heading, a function from an item to its cell, a class]. */
export function table(columns, items, whenEmpty) {
  if (items.length === 0) return whenEmpty;
  const head = columns.map(([heading, , style]) => h("th", { scope: "col", class: style }, heading));
  const rows = items.map((item) => h("tr", {}, columns.map(([, cell, style]) => h("td", { class: style }, cell(item)))));
  return h("div", { class: "scroll" }, h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows)));
}

/** A button that asks before it acts, and shows why if that fails. */
export function dangerButton(label, key, question, act) {
  function ask() {
    const problem = h("div");
    const confirm = () => act().then(() => dialog.close(), (error) => show(problem, failure(error)));
    const dialog = h("dialog", { onclose: () => dialog.remove() }, h("p", {}, question), problem,
      h("p", { class: "row" }, h("button", { onclick: () => dialog.close() }, "Keep it"), h("button", { class: "primary", onclick: confirm }, label)));
    document.body.append(dialog);
    dialog.showModal();
  }
  return h("button", { class: "small", "data-key": key, onclick: ask }, label);
}

/** Keeps an element showing what render gives, while it is on the page and seen. Returns it, with a refresh method. */
export function live(render, everyMillis = 2000) {
  const problem = h("div", { hidden: true });
  const content = h("div", { class: "stack" }, h("div", { class: "empty" }, "Loading…"));
  const element = h("div", { class: "stack" }, problem, content);
  let turn = 0;
  element.refresh = async () => {
    const mine = ++turn;
    try {
      const children = await render();
      if (mine === turn) show(content, children);
      problem.hidden = true;
    } catch (error) {
      if (problem.textContent !== error.message) show(problem, failure(error));
      problem.hidden = false;
    }
  };
  (async () => {
    await element.refresh();
    while (await new Promise((done) => setTimeout(() => done(element.isConnected), everyMillis))) {
      const selection = getSelection();
      const copying = !selection.isCollapsed && element.contains(selection.anchorNode);
      if (!document.hidden && !copying) await element.refresh();
    }
  })();
  return element;
}
