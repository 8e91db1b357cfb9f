// The tab's session, which the first statement opens and which ends with the page.

import { get, post, remove } from "./api.js";

let opening;

/** Starts an operation, and gives its handle. */
export async function start(kind, body) {
  opening ??= post("sessions", { configs: {} });
  let session;
  try {
    session = await opening;
    return (await post(`sessions/${session.identifier}/operations/${kind}`, body)).identifier;
  } catch (error) {
    if (session && !error.errorClass?.startsWith("INVALID_HANDLE.SESSION")) throw error;
    opening = undefined;
    throw session ? new Error("Your session has ended, with its settings and temporary views. Try again to start another.") : error;
  }
}

export const close = (operation) => remove(`admin/operations/${operation}`).catch(() => {}); // it may have gone with its session

export async function closeSession() {
  const ending = opening;
  opening = undefined;
  await ending?.then(({ identifier }) => remove(`sessions/${identifier}`)).catch(() => {});
}

/** Makes one of JDBC's catalog calls, and gives its rows as objects. */
export async function list(kind, names) {
  const operation = await start(kind, names);
  const { columns, rows } = await get(`operations/${operation}/result`).finally(() => close(operation));
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])));
}
