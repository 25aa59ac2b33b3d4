// The state, as it is kept in the address: #topic?p=0,1&venue=icml

export function readAddress(address, catalog) {
  const [topic, query] = new URL(address).hash.slice(1).split(/\?(.*)/);
  const state = { topic: topic || Object.keys(catalog.topics)[0], params: {}, options: {} };
  for (const [key, text] of new URLSearchParams(query)) {
    if (!Object.hasOwn(catalog.options, key)) state.params[key] = text;
    else if (catalog.options[key].includes(text)) state.options[key] = text;
  }
  return state;
}

export function addressOf({ topic, params, options }) {
  const query = new URLSearchParams({ ...params, ...options }).toString().replaceAll("%2C", ",");
  return `#${topic}${query && "?"}${query}`;
}
