// Downloads and copying.
import { byId, element } from "./dom.js";
import { post } from "./requests.js";

// `query` gives what is on screen.
export function offerExports(query, complain) {
  byId("download").onclick = async () => {
    const asked = query();
    byId("download").disabled = true;
    const { file, error } = await post("file", asked, "/file");
    byId("download").disabled = false;
    if (error) return complain(error);
    const href = URL.createObjectURL(file);
    element("a", { href, download: `${asked.topic}.${asked.format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };

  for (const button of document.querySelectorAll("[data-copies]")) {
    button.onclick = async () => {
      const source = byId(button.dataset.copies);
      try {
        await navigator.clipboard.writeText(source.textContent);
        button.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(source);
        button.textContent = "Ctrl-C";
      }
      setTimeout(() => (button.textContent = "Copy"), 1500);
    };
  }
}
