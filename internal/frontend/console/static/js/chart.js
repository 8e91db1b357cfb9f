import { h, svg } from "./dom.js";

const [width, height, left, right, top, bottom] = [560, 170, 52, 10, 8, 22];
const span = 5 * 60_000;

/** The least of 2, 4, 10, 20, 40… that holds n, so that half of it is a round number too. */
function ceiling(n) {
  const power = 10 ** Math.floor(Math.log10(Math.max(n, 1)));
  return [2, 4, 10].map((step) => step * power).find((round) => round >= n);
}

/** Draws the last five minutes. Each series is {name, tone, values}, with a value for each of times. */
export function chart(title, times, series, spell) {
  const most = ceiling(Math.max(0, ...series.flatMap((s) => s.values)));
  const x = (time) => width - right - ((times.at(-1) - time) / span) * (width - left - right);
  const y = (value) => top + (1 - value / most) * (height - top - bottom);
  const rules = [0, most / 2, most].map((value) => [
    svg("line", { class: "rule", x1: left, x2: width - right, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, value ? spell(value) : "0"),
  ]);
  const marks = [5, 4, 3, 2, 1, 0].map((ago) =>
    svg("text", { x: width - right - (ago / 5) * (width - left - right), y: height - 4, "text-anchor": ago ? "middle" : "end" }, ago ? `${ago} min` : "now"));
  const lines = times.length > 1 && series.toReversed().map(({ tone, values }) => {
    const points = values.map((value, i) => `${x(times[i]).toFixed(1)},${y(value).toFixed(1)}`).join(" ");
    return svg("g", { class: tone },
      svg("polygon", { class: "area", points: `${x(times[0])},${y(0)} ${points} ${width - right},${y(0)}` }),
      svg("polyline", { class: "line", points }));
  });
  const keys = series.map(({ name, tone, values }) =>
    h("span", { class: "key" }, h("span", { class: tone }, "● "), h("span", { class: "soft" }, `${name} `), spell(values.at(-1) ?? 0)));
  return h("section", { class: "card" }, h("header", {}, h("h2", { class: "grow" }, title), keys),
    svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title}, over five minutes` }, rules, marks, lines));
}
