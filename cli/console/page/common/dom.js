// DOM helpers.

/**
 * Returns the element with `id`. Throws if it is missing or is not an instance of `type`.
 * @template {HTMLElement} Type
 * @param {string} id @param {new () => Type} type
 */
export function getElement(id, type) {
  const node = document.getElementById(id);
  if (!(node instanceof type)) throw new Error(`the page has no ${type.name} with id "${id}"`);
  return node;
}

/**
 * Creates a `tag` element. Strings in `children` are inserted as text, never as markup.
 * @param {string} tag @param {...(Node | string)} children
 */
export function createElement(tag, ...children) {
  const created = document.createElement(tag);
  created.append(...children);
  return created;
}

/**
 * Sets the text of `node` only if it differs, which preserves the user's selection.
 * @param {Node} node @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
