const embedded = (name) => document.getElementById(name).textContent;
const posterAddress = (index) => `data:image/jpeg;base64,${embedded(`poster-${index}`)}`;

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
  #steps; #context; #onChange; #onTrouble;
  #near = new Map(); // the media of this step and its neighbours
  #turn = 0; // whatever was started in an earlier turn must paint nothing

  // `onTrouble` takes the name of a message.
  constructor(canvas, steps, onChange, onTrouble) {
    this.#context = canvas.getContext("2d");
    [this.#steps, this.#onChange, this.#onTrouble] = [steps, onChange, onTrouble];
  }

  // A clip ends in a pause. Finishing it there would look like a lost key press, so that goes on instead.
  forward() {
    const { index } = this;
    const isMoving = this.isPlaying && this.#media(index).video.currentTime < this.#steps[index].motion;
    if (isMoving || index + 1 === this.#steps.length) this.rest(index);
    else this.play(index + 1);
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
    if (this.#steps[index].is_still) return this.rest(index);
    const isCurrent = this.#begin(index, true);
    const { video, poster } = this.#media(index);
    const fail = () => {
      if (!isCurrent()) return;
      this.rest(index);
      this.#onTrouble("unplayable");
    };
    // A window that nobody has touched since it loaded may play only without sound.
    const playMuted = (error) => {
      if (error.name !== "NotAllowedError" || video.muted) throw error;
      video.muted = true;
      this.#onTrouble("muted");
      return video.play();
    };
    video.onerror = fail;
    // It rests on the poster, since a busy machine or a hidden window may not have shown the last frames.
    video.onended = () => isCurrent() && this.rest(index);
    await Promise.all([poster, video.play().catch(playMuted).catch(fail)]);
    const paintFrame = () => {
      if (!isCurrent()) return;
      if (video.readyState >= video.HAVE_CURRENT_DATA) this.#paint(video);
      requestAnimationFrame(paintFrame);
    };
    paintFrame();
  }

  #begin(index, isPlaying) {
    if (this.isPlaying) this.#media(this.index).dropVideo();
    for (const [other, media] of this.#near) {
      if (other !== index + Number(!isPlaying)) media.dropVideo();
      if (Math.abs(other - index) > 1) this.#near.delete(other);
    }
    [this.index, this.isPlaying] = [index, isPlaying];
    this.#onChange();
    const turn = ++this.#turn;
    return () => turn === this.#turn;
  }

  #prepare() {
    const next = this.#steps[this.index + 1];
    if (this.index > 0) void this.#media(this.index - 1).poster;
    if (next) void this.#media(this.index + 1)[next.is_still ? "poster" : "video"];
  }

  #media(index) {
    if (!this.#near.has(index)) this.#near.set(index, new Media(index, this.#steps[index].has_sound));
    return this.#near.get(index);
  }

  #paint(picture) {
    const { canvas } = this.#context;
    this.#context.drawImage(picture, 0, 0, canvas.width, canvas.height);
    canvas.parentElement.style.background = this.#steps[this.index].background;
  }
}
