// Some browsers ignore a click on a video that they have not begun to load, so a button covers each poster.
function coverPosters() {
  for (const button of document.querySelectorAll(".player button[hidden]")) {
    const video = button.previousElementSibling;
    video.controls = button.hidden = false;
    button.onclick = () => {
      button.remove();
      video.controls = true;
      video.focus();
      video.play().catch(() => {}); // its controls show that it failed
    };
    video.onplay = () => {
      for (const other of document.querySelectorAll("video")) if (other !== video) other.pause();
    };
  }
}

// A page from disk may not fetch a file, so a draft loads its successor in a frame, which sends its content.
function followBuild() {
  const parts = (page) => [...page.querySelectorAll("header, article")];
  const shown = new Map(parts(document).map((part) => [part.id, part.outerHTML]));
  let frame;
  const timer = setInterval(() => {
    frame?.remove();
    frame = Object.assign(document.createElement("iframe"), { name: "successor", hidden: true });
    frame.src = `?${Date.now()}`; // an address that no cache has
    document.body.append(frame);
  }, 3000);
  addEventListener("message", ({ source, data }) => {
    if (source !== frame?.contentWindow) return;
    frame.remove();
    const page = new DOMParser().parseFromString(data, "text/html");
    if (!page.querySelector("header .coming")) clearInterval(timer);
    for (const part of parts(page)) {
      const old = parts(document).find((each) => each.id === part.id);
      if (!old || shown.get(part.id) === part.outerHTML) continue;
      shown.set(part.id, part.outerHTML);
      renew(old, part);
    }
    coverPosters();
  });
}

// A video that has been started stays where it is, and all around it is replaced.
function renew(old, part) {
  const started = old.querySelector(".player:not(:has(button))");
  const player = part.querySelector(".player");
  part.querySelector("details")?.toggleAttribute("open", old.querySelector("details").open);
  if (!started || !player) return old.replaceWith(part);
  for (const [kept, twin] of [[started, player], [started.parentNode, player.parentNode]]) {
    for (const other of [...kept.parentNode.children]) if (other !== kept) other.remove();
    const others = [...twin.parentNode.children];
    kept.before(...others.slice(0, others.indexOf(twin)));
    kept.after(...others.slice(others.indexOf(twin) + 1));
  }
}

if (name === "successor") {
  parent.postMessage(document.body.innerHTML, location.protocol === "file:" ? "*" : location.origin);
} else {
  if (document.querySelector("header .coming")) followBuild();
  coverPosters();
}
