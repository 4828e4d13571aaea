// Keeps a session open. After a cut it opens a new one; the page holds all the state, so nothing is lost.
import { pause } from "../common.js";

const PING_AFTER = 10_000;
const WARN_AFTER = 3_000;
const GIVE_UP_AFTER = 15_000;
const LOST = "The connection to the server is lost. Reconnecting…";
const UNREACHABLE = "The server cannot be reached. Trying again…";
const BLOCKED =
  "The server answers, but this network or a proxy blocks its WebSocket, which the live figures need. Try another network, or tell whoever runs the tutor.";
const SANDBOXED = "The live figures cannot run in this frame. Its sandbox attribute must include allow-same-origin.";

const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

class Refusal extends Error {}

async function fetchToken() {
  const response = await fetch("ticket", { method: "POST", signal: AbortSignal.timeout(GIVE_UP_AFTER) });
  const { token, problem } = await response.json();
  if (problem) throw new Refusal(problem);
  return token;
}

export class Connection {
  #banner = document.querySelector("#connection");
  #wire = null;
  #heardAt = 0;
  #unansweredSince = null;

  constructor({ onOpen, onMessage, onClose }) {
    Object.assign(this, { onOpen, onMessage, onClose });
  }

  // `prompt` marks a message that the server answers at once, so that silence means a dead link.
  send(message, { prompt = false } = {}) {
    if (prompt) this.#unansweredSince ??= performance.now();
    this.#wire?.send_msg(message);
  }

  get trouble() {
    return this.#banner.textContent;
  }

  async keepOpen() {
    if (origin === "null") return this.#say(SANDBOXED);
    let wasOpen = false;
    for (let failures = 0, unopened = 0; ; failures++) {
      try {
        const token = await fetchToken();
        unopened++;
        await this.#holdSession(token, () => ([failures, unopened, wasOpen] = [0, 0, true])).catch(() => {});
        if (unopened > 1) this.#say(BLOCKED);
        else if (wasOpen) this.#say(LOST);
      } catch (error) {
        unopened = 0;
        this.#say(error instanceof Refusal ? error.message : wasOpen ? LOST : UNREACHABLE);
      }
      // The random part keeps a whole class from returning in the same instant.
      await pause(Math.min(250 * 2 ** failures, 3000) * (0.5 + Math.random()));
    }
  }

  async #holdSession(token, opened) {
    const address = new URL("live/ws", location.href).href.replace(/^http/, "ws");
    const opening = Bokeh.require("client/connection").pull_session(address, token);
    const session = await Promise.race([opening, pause(GIVE_UP_AFTER)]);
    if (!session) return void opening.then((late) => late.close());

    let views, watch;
    const lost = new Promise((resolve) => {
      session.document.on_event("connection_lost", resolve);
      watch = setInterval(() => this.#isDead() && resolve(), 500);
    });
    try {
      this.#hear();
      const wired = next(document, "wire");
      views = await Bokeh.embed.add_document_standalone(session.document, document.querySelector("#wire"));
      this.#wire = (await Promise.race([wired, lost]))?.detail;
      if (!this.#wire) return;
      this.#wire.on("msg:custom", (message) => {
        this.#hear();
        this.onMessage(message);
      });
      opened();
      this.onOpen();
      await lost;
    } finally {
      clearInterval(watch);
      this.#wire = null;
      this.onClose();
      session.close();
      views?.clear();
      Bokeh.documents.splice(Bokeh.documents.indexOf(session.document), 1);
    }
  }

  #hear() {
    this.#heardAt = performance.now();
    this.#unansweredSince = null;
    this.#say("");
  }

  // A cut cable closes no socket, so the page asks, and waits.
  #isDead() {
    const now = performance.now();
    if (this.#unansweredSince === null && now - this.#heardAt > PING_AFTER) this.send({ kind: "ping" }, { prompt: true });
    const silence = now - (this.#unansweredSince ?? now);
    if (silence > WARN_AFTER) this.#say("The server is not answering. Waiting to reconnect…");
    return silence > GIVE_UP_AFTER;
  }

  #say(text) {
    if (this.#banner.textContent !== text) this.#banner.textContent = text;
    this.#banner.hidden = !text;
    document.body.dataset.offline = Boolean(text);
  }
}
