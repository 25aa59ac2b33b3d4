// A second window, with the notes, what comes next and a timer. This page's script drives it.
class Presenter {
  #window;

  get page() {
    return this.#window && !this.#window.closed ? this.#window.document : undefined;
  }

  // `wire` gives the new page its keys and buttons. False if the browser allows no new window.
  open(wire) {
    if (!this.page) {
      this.#window = window.open("", "", "popup,width=1100,height=720");
      if (!this.#window) return false;
      const { page } = this;
      page.title = `Presenter: ${document.title}`;
      page.head.append(document.querySelector("style").cloneNode(true));
      page.body.className = "presenter";
      page.body.append(document.getElementById("presenter").content.cloneNode(true));
      this.#runTimer(page.getElementById("timer"));
      addEventListener("pagehide", () => this.#window?.close());
      wire(page);
    }
    this.#window.focus();
    return true;
  }

  showPosters(index, hasNext) {
    if (!this.page) return;
    const [now, next] = this.page.images;
    now.src = posterAddress(index);
    next.hidden = !hasNext;
    if (hasNext) next.src = posterAddress(index + 1);
  }

  #runTimer(button) {
    let start = Date.now();
    button.onclick = () => (start = Date.now());
    this.#window.setInterval(() => {
      const seconds = Math.floor((Date.now() - start) / 1000);
      button.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    }, 200);
  }
}
