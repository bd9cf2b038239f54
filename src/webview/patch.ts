// Brings the page up to date while keeping every element that has not changed, and with it focus and selection.
import morphdom from 'morphdom';
import { enableBoxes, successorOf } from './boxes';

/** An element stays the same one when these change. */
const PASSING_ATTRIBUTES = / data-(?:end-)?line="\d+"| checked=""/g;
const keys = new WeakMap<Element, string>();
/** What the host last sent for each block, whatever its browser part has done to it since. */
const blockMarkup = new WeakMap<Element, string>();

function blocksIn(element: Element): Element[] {
  return [...(element.matches('[data-block]') ? [element] : []), ...element.querySelectorAll('[data-block]')];
}

function copyLines(from: Element, to: Element): void {
  for (const name of ['data-line', 'data-end-line']) {
    const value = from.getAttribute(name);
    if (value !== null) to.setAttribute(name, value);
  }
}

/** An element is the same one if it holds the same first block, or else the same markup. */
function keyOf(element: Element): string {
  if (element.matches('.frontmatter')) return 'frontmatter';
  const block = blocksIn(element)[0]?.getAttribute('data-block');
  if (block) return `${element.tagName} ${block}`;
  const summary = element.matches('details') && element.querySelector('summary')?.textContent;
  return summary ? `DETAILS ${summary}` : element.outerHTML.replace(PASSING_ATTRIBUTES, '');
}

function morph(current: Element, next: Element, patched: Set<Element>): void {
  morphdom(current, next, {
    getNodeKey: node => (node instanceof Element && node.getAttribute('data-block')) || undefined,
    onBeforeNodeDiscarded: node => !(node instanceof Element && node.hasAttribute('data-keep')),
    onBeforeElUpdated(from, to) {
      if (from.hasAttribute('data-keep')) return false;
      if (from instanceof HTMLDetailsElement) to.toggleAttribute('open', from.open);
      // A heading or a passage can hold the focus only while it has this attribute.
      if (from === document.activeElement && from.getAttribute('tabindex') === '-1')
        to.setAttribute('tabindex', '-1');
      const markup = blockMarkup.get(to);
      if (markup === undefined) return !from.isEqualNode(to);
      copyLines(to, from);
      if (markup === blockMarkup.get(from)) return false;
      blockMarkup.set(from, markup);
      patched.add(from);
      return true;
    },
  });
}

/** Returns the blocks that were patched in place. */
export function patch(container: HTMLElement, html: string): Set<Element> {
  const template = document.createElement('template');
  template.innerHTML = html;
  enableBoxes(template.content);
  for (const block of template.content.querySelectorAll('[data-block]'))
    blockMarkup.set(block, block.innerHTML);
  const spare = new Map<string, ChildNode[]>();
  for (const child of container.children) {
    const key = keys.get(child) ?? '';
    if (!spare.get(key)?.push(child)) spare.set(key, [child]);
  }
  const focused = document.activeElement;
  const patched = new Set<Element>();
  const wanted = [...template.content.childNodes].flatMap((node): ChildNode[] => {
    if (!(node instanceof Element)) return node.textContent?.trim() ? [node] : [];
    const key = keyOf(node);
    const current = spare.get(key)?.shift();
    if (!(current instanceof Element)) return keys.set(node, key) && [node];
    morph(current, node, patched);
    return [current];
  });
  const kept = new Set(wanted);
  for (const child of [...container.childNodes]) if (!kept.has(child)) child.remove();
  let cursor = container.firstChild;
  for (const node of wanted) {
    if (node === cursor) cursor = cursor.nextSibling;
    else container.insertBefore(node, cursor);
  }
  if (focused instanceof HTMLElement && focused !== document.activeElement)
    (focused.isConnected ? focused : successorOf(focused, container))?.focus({ preventScroll: true });
  return patched;
}
