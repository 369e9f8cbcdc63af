// Sends requests to the server's JSON API. Each resolves to the answer, or fails with a message for the reader.

// This holds the corpus's name, size, months and accuracy, as the server last gave them.
export const corpus = {};

// The server answers only requests with its token, which is in the address that it prints.
const tokenInAddress = () => new URLSearchParams(location.search).get("token");

// Moves the token from the address to local storage, where reloads and new tabs find it.
// Unlike a cookie, local storage is not shared with the host's other ports.
function rememberToken() {
  if (!tokenInAddress()) return;
  try {
    localStorage.setItem("token", tokenInAddress());
    history.replaceState(null, "", location.pathname + location.hash);
  } catch {
    // The browser allows no storage, so the token stays in the address.
  }
}

// Only a token that the server has accepted is remembered, so an old bookmark does not lock out other tabs.
export async function loadCorpus() {
  Object.assign(corpus, await getJson("about"));
  rememberToken();
}

async function request(method, path, query = {}, body = undefined) {
  const token = tokenInAddress() ?? localStorage.getItem("token") ?? "";
  const headers = { Authorization: `token ${encodeURIComponent(token)}` };
  const given = Object.entries(query).filter(([, value]) => value);
  const reply = await fetch(`api/${path}?${new URLSearchParams(given)}`, { method, headers, body }).catch(() => {
    throw new Error("The explorer does not answer. Start `citelens explore` again.");
  });
  // Only the refusal of an overlong address or body is not JSON.
  const answer = await reply.json().catch(() => ({ error: "The request is too large. Send less at once." }));
  if (answer.error) throw Object.assign(new Error(answer.error), { status: reply.status });
  return answer;
}

export const getJson = (path, query) => request("GET", path, query);
export const postJson = (path, body) => request("POST", path, {}, JSON.stringify(body));
export const remove = (path, query) => request("DELETE", path, query);

export const totalSize = (files) => files.reduce((sum, { file }) => sum + file.size, 0);

// Sends files, each of which is { path, file }.
export async function postFiles(path, query, files) {
  if (totalSize(files) > corpus.max_upload) {
    throw new Error(`${files[0].path} is over ${corpus.max_upload >> 20} MB. Give it to the commands instead.`);
  }
  const form = new FormData();
  for (const { path, file } of files) form.append("file", file, path);
  return request("POST", path, query, form);
}
