export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Words come as runs of [tag, text], and the text is never read as HTML.
export const worded = (runs) => runs.map(([tag, text]) => element(tag, {}, text));
