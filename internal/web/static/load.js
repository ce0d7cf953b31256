// Fetching pages and their parts. An element with data-load is replaced by that address when it comes near the screen.

export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

export async function ask(url, options) {
  try {
    const response = await fetch(url, options);
    if (response.status === 401) throw new Error("hansard was restarted");
    one("#offline").hidden = true;
    return response;
  } catch (error) {
    if (error.name !== "AbortError") one("#offline").hidden = false;
    throw error;
  }
}

// fragment gives the nodes at an address, or the message of its error page.
export async function fragment(url, options) {
  const response = await ask(url, options);
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  if (!response.ok) template.content.replaceChildren(one("#error-message", template.content) ?? response.statusText);
  return template.content;
}

export function load(slot) {
  return (slot.loading ??= fragment(slot.dataset.load).then((content) => {
    const parent = slot.parentElement;
    if (!slot.isConnected) return;
    watch(content);
    slot.replaceWith(content);
    parent.dispatchEvent(new Event("filled", { bubbles: true }));
  }, () => { slot.loading = undefined; }));
}

const nearby = new IntersectionObserver((entries) => {
  for (const { isIntersecting, target } of entries) {
    if (!isIntersecting) continue;
    nearby.unobserve(target);
    load(target);
  }
}, { scrollMargin: "600px" });

// What is folded away loads when it is opened instead.
export function watch(within) {
  for (const slot of all("[data-load]", within)) if (!slot.closest("details")) nearby.observe(slot);
}

export const unfold = (details) => Promise.all(all("[data-load]", details).map(load));

document.addEventListener("toggle", ({ target }) => target.open && unfold(target), true);
