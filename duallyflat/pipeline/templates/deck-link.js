// Joins the audience's window and the presenter's. Both are this file, and either may be reloaded, or closed
// and opened again by the other. Pages from disk cannot reach into each other, so they send messages.
class Link {
  static #PATIENCE = 6; // pings with no answer
  started = history.state?.started ?? 0; // the timer. Both windows keep it, so that it outlasts either.
  #role; #onMessage;
  #peer = window.opener;
  #unanswered = 0;
  #origin = location.protocol === "file:" ? "*" : location.origin;

  // `onMessage` gets every message, and must answer one that is a `ping`.
  constructor(role, onMessage) {
    [this.#role, this.#onMessage] = [role, onMessage];
    addEventListener("message", (event) => this.#receive(event));
    // A window that is reloaded forgets the one it opened, and learns of it again from these.
    setInterval(() => this.#ping(), 250);
  }

  get isAlive() {
    return Boolean(this.#peer) && !this.#peer.closed && this.#unanswered < Link.#PATIENCE;
  }

  send(content) {
    const envelope = { deck: location.pathname, role: this.#role, started: this.started };
    this.#peer?.postMessage({ ...envelope, ...content }, this.#origin);
  }

  // Brings up the other window, or opens it at this place. False if the browser allows no new window.
  open(place) {
    if (!this.isAlive) {
      this.#peer = window.open(new URL(`#${place}`, location.href), "", "popup,width=1100,height=720");
      this.#unanswered = -10 * Link.#PATIENCE; // a long lecture takes a while to load
      if (this.#peer) this.setTimer(this.started || Date.now());
    }
    this.#peer?.focus();
    return Boolean(this.#peer);
  }

  setTimer(started) {
    this.started = started;
    history.replaceState({ ...history.state, started }, "");
  }

  #ping() {
    this.#unanswered++;
    this.send({ ping: true });
  }

  #receive({ data, source, origin }) {
    const isOurs = data?.deck === location.pathname && data.role !== this.#role;
    if (!isOurs || !source || !["*", origin].includes(this.#origin)) return;
    if (source !== this.#peer && this.isAlive) return;
    [this.#peer, this.#unanswered] = [source, 0];
    if (data.started > this.started) this.setTimer(data.started);
    this.#onMessage(data);
  }
}
