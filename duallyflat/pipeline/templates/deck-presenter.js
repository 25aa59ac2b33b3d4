// The presenter's window, with the notes, what comes next and a timer. It shows what the audience's window
// sends, so the two agree even if the file was built again and only one of them was reloaded.
function runPresenter() {
  const link = new Link("presenter", ({ ping, view, trouble }) => {
    if (ping) link.send({});
    if (view) follow(view);
    if (trouble) say(trouble);
  });
  let place;

  for (const action of ["forward", "back", "first", "last", "again", "black", "white", "unblank", "jump"]) {
    actions[action] = (number) => link.send({ action, number });
  }
  actions.otherWindow = () => say(link.open(place) ? "" : phrases.popUps);
  actions.timer = () => link.setTimer(Date.now());

  function follow(view) {
    show(view);
    for (const [at, image] of [byId("now"), byId("next")].entries()) {
      image.hidden = !view.posters[at];
      if (!image.hidden && image.src !== view.posters[at]) image.src = view.posters[at];
    }
    if (place === view.number) return;
    place = view.number;
    later("place", 100, () => history.replaceState({ started: link.started, place }, ""));
  }

  function tick() {
    const seconds = link.started && Math.floor((Date.now() - link.started) / 1000);
    setText(byId("timer"), `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
    byId("closed").hidden = link.isAlive;
  }

  document.querySelector("main").remove();
  document.body.className = "presenter";
  document.title = `${phrases.presenter} · ${document.title}`;
  byId("presenter").hidden = notes.hidden = false;
  follow(viewOf(Math.min(history.state?.place ?? 1, steps.length) - 1));
  link.send({ ping: true });
  tick();
  setInterval(tick, 200);
}
