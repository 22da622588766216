// Finding, making and changing elements. An element that is already right is left alone, as
// changing it would close a menu, lose a click, or be read out again.

/**
 * @param {string} id
 * @returns {HTMLElement & {value: string}}
 */
export function element(id) {
  return /** @type {any} */ (document.getElementById(id));
}

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
export function all(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * Makes an element. Text is only ever set as text.
 * @param {string} tag
 * @param {string | number} text
 * @param {string} className
 */
export function make(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: String(text), className });
}

/**
 * Sets the properties that differ.
 * @param {HTMLElement | string} target An element, or its id.
 * @param {Record<string, unknown>} properties
 */
export function patch(target, properties) {
  const own = /** @type {any} */ (typeof target === "string" ? element(target) : target);
  for (const [name, value] of Object.entries(properties)) if (own[name] !== value) own[name] = value;
}

/** @type {Map<string, string>} What each element was last filled from. */
const filled = new Map();

/**
 * Gives an element a child for each item, unless it has those of the same items.
 * @template T
 * @param {string} id
 * @param {T[]} items
 * @param {(item: T) => Node | string} child
 * @returns Whether it changed.
 */
export function fill(id, items, child) {
  const key = JSON.stringify(items);
  if (filled.get(id) === key) return false;
  filled.set(id, key);
  element(id).replaceChildren(...items.map(child));
  return true;
}

/**
 * Shows whether a button would do anything. One that is `disabled` would drop the keyboard's focus.
 * @param {string} id
 * @param {unknown} isEnabled
 */
export function enable(id, isEnabled) {
  patch(id, { ariaDisabled: String(!isEnabled) });
}

/**
 * The value, if this menu has it; otherwise the menu's default.
 * @param {string} id
 * @param {string | undefined} value
 */
export function choice(id, value) {
  const options = /** @type {HTMLOptionElement[]} */ (all("option", element(id)));
  return (options.find((each) => each.value === value) ?? options.find((each) => each.defaultSelected) ?? options[0]).value;
}
