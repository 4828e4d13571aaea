// Keeps a session open. After a cut it opens a new one; the page holds all the state, so nothing is lost.
import { pause } from "../common.js";
import { decode, encode } from "./wire.js";

const PING_AFTER = 10_000;
const WARN_AFTER = 3_000;
const GIVE_UP_AFTER = 15_000;
const SILENT = "The server is not answering. Waiting to reconnect…";
const LOST = "The connection to the server is lost. Reconnecting…";
const UNREACHABLE = "The server cannot be reached. Trying again…";
const BLOCKED =
  "The server answers, but this network or a proxy blocks its WebSocket, which the live figures need. Try another network, or tell whoever runs the tutor.";
const SANDBOXED = "The live figures cannot run in this frame. Its sandbox attribute must include allow-same-origin.";

export class Connection {
  #banner = document.querySelector("#connection");
  #socket = null;
  #heardAt = 0;
  #unansweredSince = null;

  constructor(lesson, { onOpen, onMessage, onClose }) {
    Object.assign(this, { onOpen, onMessage, onClose, address: new URL(`socket/${lesson}`, location.href).href });
  }

  get trouble() {
    return this.#banner.textContent;
  }

  // `prompt` marks a message that the server answers at once, so that silence means a dead link.
  send(message, { prompt = false } = {}) {
    if (prompt) this.#unansweredSince ??= performance.now();
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(encode(message));
  }

  async keepOpen() {
    if (origin === "null") return this.#say(SANDBOXED);
    let [wasEverOpen, wasWelcome, failures] = [false, false, 0];
    for (;;) {
      if (await this.#holdSocket()) {
        [wasEverOpen, wasWelcome, failures] = [true, false, 0];
        this.#say(LOST);
      } else {
        // A server that has only just come back also welcomes a page whose socket failed, but not twice running.
        const refusal = await this.#askWhy();
        if (refusal !== "") this.#say(refusal ?? (wasEverOpen ? LOST : UNREACHABLE));
        else if (wasWelcome) this.#say(BLOCKED);
        wasWelcome = refusal === "";
      }
      // The random part keeps a whole class from returning in the same instant.
      await pause(Math.min(250 * 2 ** failures++, 3000) * (0.5 + Math.random()));
    }
  }

  // Ends when the socket does, and says whether it ever opened.
  async #holdSocket() {
    const socket = Object.assign(new WebSocket(this.address.replace(/^http/, "ws")), { binaryType: "arraybuffer" });
    this.#unansweredSince = performance.now();
    socket.onopen = () => {
      this.#socket = socket;
      this.#hear();
      this.onOpen();
    };
    socket.onmessage = ({ data }) => {
      this.#hear();
      this.onMessage(decode(data));
    };
    let watch;
    await new Promise((resolve) => {
      socket.onclose = resolve;
      watch = setInterval(() => this.#isDead() && resolve(), 500);
    });
    clearInterval(watch);
    Object.assign(socket, { onopen: null, onmessage: null }).close();
    const hasOpened = this.#socket === socket;
    this.#socket = null;
    this.onClose();
    return hasOpened;
  }

  // The server's reason, which is empty if it has none, and undefined if it cannot be reached.
  async #askWhy() {
    try {
      const asking = `${this.address}?${new URLSearchParams({ origin })}`;
      return (await (await fetch(asking, { signal: AbortSignal.timeout(GIVE_UP_AFTER) })).json()).problem;
    } catch {
      return undefined;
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
    if (this.#unansweredSince === null && now - this.#heardAt > PING_AFTER)
      this.send({ kind: "ping" }, { prompt: true });
    const silence = now - (this.#unansweredSince ?? now);
    if (silence > WARN_AFTER && !this.trouble) this.#say(SILENT);
    return silence > GIVE_UP_AFTER;
  }

  #say(text) {
    if (this.#banner.textContent !== text) this.#banner.textContent = text;
    this.#banner.hidden = !text;
    document.body.dataset.offline = Boolean(text);
  }
}
