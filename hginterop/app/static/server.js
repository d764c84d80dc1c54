// Talks to the server for this tab. One request runs at a time: a newer one replaces the one under way.

const base = `/tabs/${crypto.randomUUID()}`;
const QUIET_MS = 300;
let turn = 0;
let upload = null;

export class Superseded extends Error {}

export class Refusal extends Error {
  constructor(details) {
    super(details.message);
    this.details = details;
  }
}

function post(path, body, keepalive = false) {
  return fetch(`${base}/${path}`, { method: "POST", body, keepalive, headers: { "X-Hginterop": "page" } });
}

async function answer(response) {
  if (response.status === 413) throw new Refusal({ message: "This file is over the size limit. Split it into smaller files." });
  const reply = await response.json();
  if (!response.ok) throw new Refusal(reply);
  return reply;
}

async function sendFiles(mine) {
  for (const { name, content } of upload) {
    await answer(await post(`file?${new URLSearchParams({ name, turn: mine })}`, content));
  }
}

// The server is sent the files when it next asks for them, and again if it has forgotten an idle tab.
export function hold(files) {
  upload = files;
}

export async function ask(action, settings, onProgress, pause = false) {
  const mine = ++turn;
  if (pause) await new Promise((resume) => setTimeout(resume, QUIET_MS));
  if (mine !== turn) throw new Superseded();
  let waiting = true;
  const poll = async () => {
    if (!waiting || mine !== turn) return;
    const progress = await post("progress").then((response) => response.json(), () => ({}));
    if (waiting && mine === turn) onProgress(progress);
    setTimeout(poll, QUIET_MS);
  };
  setTimeout(poll, QUIET_MS);
  const send = () => post(`${action}?turn=${mine}`, JSON.stringify(settings));
  try {
    let response = upload.sent ? await send() : null;
    if (!response || response.status === 410) {
      const files = upload;
      await sendFiles(mine);
      files.sent = true;
      response = await send();
    }
    const reply = await answer(response);
    if (mine === turn) return reply;
  } catch (error) {
    if (mine === turn && error instanceof Refusal) throw error;
    if (mine === turn) throw new Refusal({ message: 'hginterop is not answering, or the file can no longer be read. Check that "hginterop app" is still running, and open the file again.' });
  } finally {
    waiting = false;
  }
  throw new Superseded();
}

export function cancel() {
  post(`cancel?turn=${++turn}`).catch(() => {});
}

export const downloadAddress = `${base}/download`;

addEventListener("pagehide", () => post("close", null, true));
