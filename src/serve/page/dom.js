// Finding and making elements.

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
 * Gives a button its action, or none. A button that is `disabled` would drop the keyboard's focus.
 * @param {string} id
 * @param {(() => void) | false | undefined} action
 */
export function enable(id, action) {
  element(id).onclick = action || null;
  element(id).ariaDisabled = String(!action);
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

/** @param {string} text What the line above the board says. */
export function say(text) {
  element("status").textContent = text;
}
