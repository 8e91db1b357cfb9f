export const count = (n) => n.toLocaleString("en");

export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

export const short = (n) => n.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });

export function duration(millis) {
  for (const [unit, size] of [["d", 864e5], ["h", 36e5], ["min", 6e4], ["s", 1e3]]) {
    if (millis >= size) return `${Number((millis / size).toPrecision(millis / size < 10 ? 2 : 3))} ${unit}`;
  }
  return `${millis < 10 ? Number(millis.toPrecision(2)) : Math.round(millis)} ms`;
}

export const age = (millis) => (millis < 1000 ? "now" : duration(Math.round(millis / 1000) * 1000));

export const bytes = (n) => (n >= 2 ** 30 ? `${(n / 2 ** 30).toFixed(1)} GiB` : `${Math.round(n / 2 ** 20)} MiB`);

export function moment(millis) {
  const at = new Date(millis);
  const day = at.toDateString() === new Date().toDateString() ? {} : { month: "short", day: "numeric" };
  return at.toLocaleString(undefined, { ...day, hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
}

export const engineName = (type) => ({ DUCKDB: "DuckDB", SPARK_SQL: "Spark" })[type] ?? "gateway";
