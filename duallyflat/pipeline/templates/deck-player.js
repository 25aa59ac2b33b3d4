"use strict";

const embedded = (name) => document.getElementById(name).textContent;
const posterAddress = (index) => `data:image/webp;base64,${embedded(`poster-${index}`)}`;

// A step's poster and clip, each decoded when it is first wanted.
class Media {
  #index; #hasSound; #poster; #video;

  constructor(index, hasSound) {
    this.#index = index;
    this.#hasSound = hasSound;
  }

  get poster() {
    return (this.#poster ??= new Promise((resolve) => {
      const image = new Image();
      image.onload = () => resolve(image);
      image.src = posterAddress(this.#index);
    }));
  }

  get video() {
    if (!this.#video) {
      const text = atob(embedded(`clip-${this.#index}`));
      const bytes = new Uint8Array(text.length);
      for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
      this.#video = Object.assign(document.createElement("video"), {
        muted: !this.#hasSound,
        playsInline: true,
        preload: "auto",
        src: URL.createObjectURL(new Blob([bytes], { type: "video/mp4" })),
      });
    }
    return this.#video;
  }

  // A video that has played is never rewound, since it would show its old frame until the seek is done.
  dropVideo() {
    if (!this.#video) return;
    const address = this.#video.src;
    this.#video.removeAttribute("src");
    this.#video.load();
    URL.revokeObjectURL(address);
    this.#video = undefined;
  }
}

// Paints steps on a canvas. It is only ever painted over with a frame that is ready, so it cannot flash.
class Player {
  index = 0;
  isPlaying = false;
  #steps; #context; #onChange; #onFailure;
  #near = new Map(); // the media of this step and its neighbours
  #turn = 0; // whatever was started in an earlier turn must paint nothing
  #ending; // the poster of the clip that is on the canvas, while it plays

  constructor(canvas, steps, onChange, onFailure) {
    this.#context = canvas.getContext("2d");
    [this.#steps, this.#onChange, this.#onFailure] = [steps, onChange, onFailure];
  }

  // A clip ends in a pause. Finishing it there would look like a lost key press, so that goes on instead.
  forward() {
    const isOver = !this.isPlaying || (this.#ending && looksAlike(this.#context.canvas, this.#ending));
    if (isOver && this.index + 1 < this.#steps.length) this.play(this.index + 1);
    else this.rest(this.index);
  }

  back() {
    this.rest(Math.max(this.index - 1, 0));
  }

  async rest(index) {
    const isCurrent = this.#begin(index, false);
    const poster = await this.#media(index).poster;
    if (!isCurrent()) return;
    this.#paint(poster);
    this.#prepare();
  }

  async play(index) {
    const isCurrent = this.#begin(index, true);
    const { video, poster: coming } = this.#media(index);
    const fail = () => {
      if (!isCurrent()) return;
      this.rest(index);
      this.#onFailure();
    };
    video.onerror = fail;
    const [poster] = await Promise.all([coming, video.play().catch(fail)]);
    const paintFrame = () => {
      if (!isCurrent()) return;
      if (video.readyState >= video.HAVE_CURRENT_DATA) {
        this.#paint(video);
        this.#ending = poster;
      }
      requestAnimationFrame(paintFrame);
    };
    // Browsers show a video's colours a shade off the poster's, so it rests on its own last frame,
    // unless a busy machine has dropped that.
    const finish = () => {
      if (!isCurrent()) return;
      this.#paint(video);
      if (!looksAlike(this.#context.canvas, poster)) this.#paint(poster);
      this.#begin(index, false);
      this.#prepare();
    };
    video.onended = finish;
    if (video.ended) finish();
    paintFrame();
  }

  #begin(index, isPlaying) {
    if (this.isPlaying) this.#media(this.index).dropVideo();
    for (const [other, media] of this.#near) {
      if (other !== index + Number(!isPlaying)) media.dropVideo();
      if (Math.abs(other - index) > 1) this.#near.delete(other);
    }
    [this.index, this.isPlaying, this.#ending] = [index, isPlaying, undefined];
    this.#onChange();
    const turn = ++this.#turn;
    return () => turn === this.#turn;
  }

  #prepare() {
    if (this.index > 0) void this.#media(this.index - 1).poster;
    if (this.index + 1 < this.#steps.length) void this.#media(this.index + 1).video;
  }

  #media(index) {
    if (!this.#near.has(index)) this.#near.set(index, new Media(index, this.#steps[index].has_sound));
    return this.#near.get(index);
  }

  #paint(picture) {
    const { width, height } = this.#context.canvas;
    this.#context.drawImage(picture, 0, 0, width, height);
  }
}

// Compared in small, where what two encodings make of one picture averages out.
function looksAlike(canvas, image) {
  const TOLERANCE = 24; // of 255
  const [first, second] = [canvas, image].map((picture) => {
    // By halves, which every browser does as a plain mean.
    for (const divisor of [1, 2, 4, 8]) {
      const [width, height] = [canvas.width, canvas.height].map((side) => Math.ceil(side / divisor));
      const copy = Object.assign(document.createElement("canvas"), { width, height });
      copy.getContext("2d").drawImage(picture, 0, 0, width, height);
      picture = copy;
    }
    return picture.getContext("2d").getImageData(0, 0, picture.width, picture.height).data;
  });
  // The channels count as they do for brightness, since colour is stored coarsely.
  const gap = (at) => Math.abs(first[at] - second[at]);
  for (let at = 0; at < first.length; at += 4) {
    if (0.3 * gap(at) + 0.6 * gap(at + 1) + 0.1 * gap(at + 2) > TOLERANCE) return false;
  }
  return true;
}
