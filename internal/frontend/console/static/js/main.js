import { get, request, signedOut } from "./api.js";
import { failure, h, show, svg } from "./dom.js";
import { enginesPage } from "./engines.js";
import { functionsPage } from "./functions.js";
import { historyPage } from "./history.js";
import { overviewPage } from "./overview.js";
import { ringPage } from "./ring.js";
import { closeSession } from "./session.js";
import { sqlPage } from "./sql.js";

const pages = {
  overview: ["Overview", overviewPage, "M2 12h4l3-8 5 16 3-8h5"],
  sql: ["SQL editor", sqlPage, "m4 6 6 6-6 6M13 18h7"],
  history: ["History", historyPage, "M12 3a9 9 0 1 0 .01 0M12 7v5l3 2"],
  engines: ["Engines & sessions", enginesPage, "M3 4h18v6H3zM3 14h18v6H3zM7 7h1M7 17h1"],
  functions: ["Functions", functionsPage, "M13 2 4 14h7l-1 8 9-12h-7z"],
  ring: ["Ring", ringPage, "M12 3a9 9 0 1 0 .01 0M12 8a4 4 0 1 0 .01 0"],
};

const brand = () => h("div", { class: "brand" }, h("img", { src: "console/mark.svg", alt: "", width: 24 }), "Inari");

function showDoor() {
  if (document.querySelector(".door")) return;
  const user = h("input", { name: "user", autocomplete: "username" });
  const password = h("input", { name: "password", type: "password", autocomplete: "current-password", required: true });
  const problem = h("div");
  async function onsubmit(event) {
    event.preventDefault();
    try {
      await request("POST", "console/session", { user: user.value, password: password.value });
      location.reload(); // which drops whatever an earlier user left in memory
    } catch (error) {
      show(problem, failure(error));
      password.select();
    }
  }
  show(document.body, h("form", { class: "door card", onsubmit }, brand(), h("label", {}, "User", user),
    h("label", {}, "Password or token", password), problem, h("button", { class: "primary" }, "Sign in")));
  user.focus();
}

async function signOut() {
  await closeSession();
  await request("DELETE", "console/session");
  sessionStorage.clear();
  location.reload();
}

function showConsole(me) {
  const main = h("main", { tabindex: -1 });
  const links = Object.entries(pages).map(([name, [title, , icon]]) =>
    h("a", { href: `#${name}` }, svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icon })), title));
  const who = me.checked
    ? [h("b", {}, me.user, me.admin && " (admin)"), h("button", { class: "plain", onclick: signOut }, "Sign out")]
    : [h("b", {}, me.admin ? "Authentication is off" : "Not signed in"), !me.admin && h("button", { class: "plain", onclick: showDoor }, "Sign in")];
  show(document.body, h("button", { class: "skip", onclick: () => main.focus() }, "Skip to content"),
    h("div", { class: "shell" }, h("nav", { class: "side" }, brand(), links, h("footer", {}, who, h("span", {}, me.version))), main));

  function turn() {
    const name = Object.hasOwn(pages, location.hash.slice(1)) ? location.hash.slice(1) : "overview";
    const [title, page] = pages[name];
    for (const link of links) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    document.title = `${title} · Inari`;
    show(main, h("h1", {}, title), page(me));
  }
  addEventListener("hashchange", turn);
  turn();
}

signedOut.addEventListener("change", showDoor);
addEventListener("pagehide", closeSession);
get("overview").then(showConsole, (error) => error.status !== 401 && show(document.body, h("div", { class: "door" }, brand(), failure(error))));
