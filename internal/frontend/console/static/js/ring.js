import { get } from "./api.js";
import { badge, card, h, live, show, failure, svg, table } from "./dom.js";
import { count, plural } from "./format.js";

const [middle, radius] = [220, 165];

/** The least token and the number of tokens, for the partitioners whose tokens are numbers. */
const spaces = { murmur3: [-(2n ** 63n), 2n ** 64n], random: [0n, 2n ** 127n] };

/** Gives a function from a token to its fraction of the way round. Tokens that are text are spaced evenly, in order. */
function placer(ring) {
  if (spaces[ring.partitioner]) {
    const [least, size] = spaces[ring.partitioner];
    return (token) => Number(((BigInt(token) - least) * 1_000_000n) / size) / 1_000_000;
  }
  const tokens = ring.members.flatMap((m) => m.tokens ?? []).sort();
  return (token) => (tokens.filter((t) => t < token).length + (tokens.includes(token) ? 1 : 0.5)) / tokens.length;
}

const point = (fraction, r) => [middle + r * Math.sin(fraction * 2 * Math.PI), middle - r * Math.cos(fraction * 2 * Math.PI)].map((n) => n.toFixed(2));

/** A node holds the arc that ends at each of its tokens. */
function arcsOf(ring, place) {
  const ends = ring.members.flatMap((member) => (member.tokens ?? []).map((token) => ({ member, to: place(token) }))).sort((a, b) => a.to - b.to);
  return ends.map((end, i) => ({ ...end, from: i ? ends[i - 1].to : ends.at(-1).to - 1 }));
}

function drawing(ring, arcs, hue, pointer) {
  const bend = (to) => `A${radius} ${radius} 0 0 1 ${point(to, radius)}`;
  return svg("svg", { class: "ring", viewBox: "0 0 440 440", role: "img", "aria-label": "The token ring" },
    arcs.map(({ member, from, to }) =>
      svg("path", { class: `arc ${hue(member)} ${member.up ? "" : "down"}`, d: `M${point(from, radius)}${bend((from + to) / 2)}${bend(to)}` },
        svg("title", {}, member.host))),
    arcs.length <= 200 && arcs.map(({ to }) => svg("path", { class: "tick", d: `M${point(to, radius - 18)}L${point(to, radius + 18)}` })),
    pointer !== undefined && svg("path", {
      class: "pointer", d: `M${point(pointer, radius + 21)}L${point(pointer - 0.007, radius + 38)}L${point(pointer + 0.007, radius + 38)}z`,
    }),
    svg("text", { class: "count", x: middle, y: middle }, plural(ring.members.length, "node")),
    svg("text", { x: middle, y: middle + 26 }, `${plural(arcs.length, "token")}, ${ring.partitioner}`));
}

export function ringPage() {
  let token;
  const key = h("input", { name: "key", class: "grow", required: true, "aria-label": "Key", placeholder: "A function's name, or a share key such as USER/ann/default" });
  const found = h("span", { role: "status" });
  async function onsubmit(event) {
    event.preventDefault();
    try {
      const reply = await get("admin/ring/owner", { key: key.value });
      token = reply.token;
      show(found, "Owned by ", h("b", {}, reply.owner.host), h("span", { class: "soft" }, ` at token ${token}`));
      view.refresh();
    } catch (error) {
      show(found, failure(error));
    }
  }

  const view = live(async () => {
    const ring = await get("admin/ring");
    const place = placer(ring);
    const arcs = arcsOf(ring, place);
    const hue = (member) => `hue${ring.members.indexOf(member) % 8}`;
    const share = (member) => arcs.reduce((sum, arc) => sum + (arc.member === member ? arc.to - arc.from : 0), 0);
    const load = (field) => (m) => (m.load ? count(m.load[field]) : "–");
    const columns = [
      ["Node", (m) => [h("span", { class: hue(m) }, "● "), m.host]],
      ["State", (m) => badge(!m.up ? "down" : m.state === "normal" ? "up" : m.state)],
      ["Share", (m) => (spaces[ring.partitioner] ? `${(share(m) * 100).toFixed(1)}%` : "–"), "number"],
      ["Sessions", load("sessions"), "number"],
      ["Engines", load("engines"), "number"],
      ["Calls", load("calls"), "number"],
    ];
    return [
      !ring.inTouch && h("p", { class: "notice warn" }, "This node has lost ZooKeeper, so what it shows may be out of date."),
      h("div", { class: "pair" }, card("Tokens", drawing(ring, arcs, hue, token === undefined ? undefined : place(token))), card("Nodes", table(columns, ring.members))),
    ];
  }, 3000);
  return [view, card("Who owns a key?", h("form", { class: "body", onsubmit }, h("div", { class: "row" }, key, h("button", {}, "Find")), found))];
}
