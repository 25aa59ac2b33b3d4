// Asks the server one query at a time. Only the newest waits its turn, and it cancels a slow one.

const PATIENCE = 700; // milliseconds
const page = crypto.randomUUID();
let inFlight = null, waiting = null, timer;

export async function post(route, query, lane = "") {
  try {
    const response = await fetch(route, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ...query, page: page + lane }),
    });
    const isJson = response.headers.get("Content-Type") === "application/json";
    return isJson ? await response.json() : { file: await response.blob() };
  } catch {
    return { error: "The explorer is not running. Start it again with: duallyflat explore" };
  }
}

// `then` is given the reply, and whether nothing newer has been asked since.
export function ask(route, query, then, patience = PATIENCE) {
  waiting = { route, query, then };
  clearTimeout(timer);
  if (inFlight) timer = setTimeout(send, inFlight.sent + patience - performance.now());
  else send();
}

async function send() {
  clearTimeout(timer);
  const mine = (inFlight = { ...waiting, sent: performance.now() });
  waiting = null;
  const reply = await post(mine.route, mine.query);
  if (inFlight !== mine) return;
  inFlight = null;
  const isLatest = !waiting;
  if (waiting) send();
  mine.then(reply, isLatest);
}
