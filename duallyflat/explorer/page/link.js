// Asks the server one question at a time. Only the newest waits its turn, and it overtakes a slow one.

const PATIENCE = 700; // milliseconds
const page = crypto.randomUUID();
let flying = null, waiting = null, timer;

export async function post(route, question, lane = "") {
  try {
    const response = await fetch(route, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ...question, page: page + lane }),
    });
    const isJson = response.headers.get("Content-Type") === "application/json";
    return isJson ? await response.json() : { file: await response.blob() };
  } catch {
    return { error: "The explorer is not running. Start it again with: duallyflat explore" };
  }
}

// `then` is given the reply, and whether nothing newer has been asked since.
export function ask(route, question, then, patience = PATIENCE) {
  waiting = { route, question, then };
  clearTimeout(timer);
  if (flying) timer = setTimeout(send, flying.sent + patience - performance.now());
  else send();
}

async function send() {
  clearTimeout(timer);
  const mine = (flying = { ...waiting, sent: performance.now() });
  waiting = null;
  const reply = await post(mine.route, mine.question);
  if (flying !== mine) return;
  flying = null;
  const isLatest = !waiting;
  if (waiting) send();
  mine.then(reply, isLatest);
}
