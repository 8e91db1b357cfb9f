export const signedOut = new EventTarget();

export const apiURL = (path, query = {}) => `api/v1/${path}?${new URLSearchParams(query)}`;

/** Gives the reply's JSON, or throws an Error with its status and errorClass. A list gains the nodes that it lacks. */
export async function request(method, url, body) {
  let response, text;
  try {
    response = await fetch(url, {
      method, body: body && JSON.stringify(body), keepalive: method === "DELETE",
      headers: { "Inari-Console": "1", "Content-Type": "application/json" },
    });
    text = await response.text();
  } catch {
    throw new Error("The gateway did not answer. It may be restarting.");
  }
  const reply = response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : { message: text };
  if (!response.ok) {
    if (response.status === 401 && url.startsWith("api/")) signedOut.dispatchEvent(new Event("change"));
    throw Object.assign(new Error(reply.message || response.statusText), { status: response.status, errorClass: reply.errorClass });
  }
  if (Array.isArray(reply)) reply.unreachable = response.headers.get("Inari-Unreachable");
  return reply;
}

export const get = (path, query) => request("GET", apiURL(path, query));
export const post = (path, body = {}) => request("POST", apiURL(path), body);
export const remove = (path, query) => request("DELETE", apiURL(path, query));
export const cancel = (operation) => request("PUT", apiURL(`operations/${operation}`), { action: "cancel" });
