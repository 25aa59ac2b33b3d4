// The state, as it is kept in the address: #topic?p=0,1&venue=icml
// A parameter with the name of an option is written as params.width.

export function readAddress(address, catalog) {
  const [topic, query] = new URL(address).hash.slice(1).split(/\?(.*)/);
  const state = { topic: catalog.topics.find((name) => encodeURI(name) === topic) ?? (topic || catalog.topics[0]), params: {}, options: {} };
  for (const [key, text] of new URLSearchParams(query)) {
    if (!Object.hasOwn(catalog.options, key)) state.params[key.replace(/^params\./, "")] = text;
    else if (catalog.options[key].includes(text)) state.options[key] = text;
  }
  return state;
}

export function addressOf({ topic, params, options }, catalog) {
  const own = Object.entries(params).map(([key, text]) => [Object.hasOwn(catalog.options, key) ? `params.${key}` : key, text]);
  const query = new URLSearchParams([...own, ...Object.entries(options)]).toString().replaceAll("%2C", ",");
  return `#${topic}${query && "?"}${query}`;
}
