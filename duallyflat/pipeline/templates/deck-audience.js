// The audience's window: it plays the steps, keeps its place in the address, and tells the presenter's window.
function runAudience() {
  const canvas = byId("screen");
  const link = new Link("audience", ({ ping, action, number }) => {
    if (ping) link.send({ view });
    if (!Object.hasOwn(remote, action)) return;
    closeDialogs();
    remote[action](number);
  });
  const player = new Player(canvas, steps, refresh, (name) =>
    link.isAlive ? link.send({ trouble: phrases[name] }) : say(phrases[name]),
  );
  let view;

  // While the screen is blank, a step only brings it back.
  const stepping = (move) => () => {
    say("");
    if (document.body.dataset.blank) blank();
    else move();
  };
  // The presenter's window asks for these too.
  const remote = {
    forward: stepping(() => player.forward()),
    back: stepping(() => player.back()),
    first: stepping(() => player.rest(0)),
    last: stepping(() => player.rest(steps.length - 1)),
    again: stepping(() => player.play(player.index)),
    black: () => blank("black"),
    white: () => blank("white"),
    unblank: () => blank(),
    jump(number) {
      blank();
      player.play(number - 1);
    },
  };
  Object.assign(actions, remote, { otherWindow: () => say(link.open("presenter") ? "" : phrases.popUps) });

  function refresh() {
    view = viewOf(player.index, document.body.dataset.blank ? phrases.blank : player.isPlaying ? phrases.playing : "");
    show(view);
    link.send({ view });
    canvas.setAttribute("aria-label", view.words.caption || view.words.heading);
    canvas.setAttribute("aria-busy", player.isPlaying);
    // Browsers refuse a page that changes its address many times a second.
    later("address", 100, () => history.replaceState({ started: link.started }, "", `#${view.number}`));
  }

  function followAddress() {
    const number = parseInt(location.hash.slice(1), 10) || 1;
    player.rest(Math.min(Math.max(number, 1), steps.length) - 1);
  }

  function blank(colour) {
    if (colour && !document.body.dataset.blank) document.body.dataset.blank = colour;
    else delete document.body.dataset.blank;
    refresh();
  }

  byId("presenter").remove();
  followPointer(canvas);
  if (!location.hash) say(matchMedia("(pointer: coarse)").matches ? phrases.tap : phrases.keys);
  addEventListener("hashchange", followAddress);
  followAddress();
}

function followPointer(canvas) {
  const SWIPE = 40; // pixels
  const stage = canvas.parentElement;
  let start;
  stage.onpointerdown = (event) => {
    start = event.isPrimary && event.button === 0 && !event.target.closest("nav") ? event : undefined;
  };
  stage.onpointerup = (event) => {
    if (!start) return;
    const [across, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
    start = undefined;
    if (Math.abs(down) > Math.max(SWIPE, Math.abs(across))) return;
    // The picture is in the middle of the canvas's box, and may be narrower.
    const box = canvas.getBoundingClientRect();
    const width = Math.min(box.width, (box.height * canvas.width) / canvas.height);
    const fifth = box.left + (box.width - width) / 2 + width / 5;
    const isBack = Math.abs(across) > SWIPE ? across > 0 : event.clientX < fifth;
    actions[isBack ? "back" : "forward"]();
  };
  const showControls = () => {
    document.body.classList.remove("idle");
    later("controls", 2500, () => document.body.classList.add("idle"));
  };
  addEventListener("pointermove", showControls);
  showControls();
}
