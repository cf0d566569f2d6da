// Builds elements. Strings always become text nodes, so no data is ever read as markup.

/** @typedef {Record<string, string|number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node|string)[]} children
 */
function html(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return setAttributes(element, attributes);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node|string)[]} children
 */
function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  element.append(...children);
  return setAttributes(element, attributes);
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id The id of an input or a select. */
function controlById(id) {
  return /** @type {HTMLInputElement|HTMLSelectElement} */ (byId(id));
}

/**
 * Fills a description list.
 * @param {string} id
 * @param {Fact[]} facts
 */
function showFacts(id, facts) {
  byId(id).replaceChildren(...facts.map(
      ([label, text]) => html('div', {}, html('dt', {}, label), html('dd', {}, text))));
}

/** @param {[string, string][]} entries The class of a line, and what that line means. */
function legendEntries(entries) {
  return entries.map(([style, meaning]) => {
    const sample = svg('svg', {}, svg('path', {class: style, d: 'M1,5H19'}));
    return html('span', {}, sample, meaning);
  });
}

/**
 * Calls `move` while a mouse, pen or finger that went down on the element moves.
 * @param {HTMLElement} element
 * @param {(event: PointerEvent) => void} move
 */
function onDrag(element, move) {
  element.addEventListener('pointerdown', (event) => element.setPointerCapture(event.pointerId));
  element.addEventListener('pointermove', (event) => {
    if (element.hasPointerCapture(event.pointerId)) move(event);
  });
}
