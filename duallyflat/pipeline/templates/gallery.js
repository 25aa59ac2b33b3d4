// Some browsers ignore a click on a video that they have not begun to load, so a button covers each poster.
for (const button of document.querySelectorAll(".player button")) {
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
