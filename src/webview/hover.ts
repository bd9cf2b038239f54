const GAP = 6;

/** Shows the `data-hover` text of whatever the pointer or the keyboard is on. */
export function installHover(): void {
  const card = Object.assign(document.createElement('div'), {
    id: 'page:hover',
    className: 'hover',
    role: 'tooltip',
    hidden: true,
  });
  document.body.append(card);
  let owner: HTMLElement | null = null;

  // A page that renders again can take the owner away, and no event tells of that.
  const changes = new MutationObserver(() => owner?.isConnected || show(null));

  function show(target: EventTarget | null): void {
    owner?.removeAttribute('aria-describedby');
    owner = target instanceof Element ? target.closest<HTMLElement>('[data-hover]') : null;
    card.hidden = !owner;
    if (!owner) return changes.disconnect();
    changes.observe(document.body, { childList: true, subtree: true });
    owner.setAttribute('aria-describedby', card.id);
    card.textContent = owner.dataset.hover ?? '';
    const { left, top, bottom } = owner.getClientRects()[0] ?? owner.getBoundingClientRect();
    card.style.left = '0';
    const fitsAbove = top > card.offsetHeight + GAP;
    card.style.top = `${fitsAbove ? top - card.offsetHeight - GAP : bottom + GAP}px`;
    card.style.left = `${Math.max(GAP, Math.min(left, document.documentElement.clientWidth - card.offsetWidth - GAP))}px`;
  }

  for (const type of ['pointerover', 'focusin'])
    document.addEventListener(type, ({ target }) => show(target));
  for (const type of ['focusout', 'pointerleave']) document.addEventListener(type, () => show(null));
  // The keyboard's focus scrolls its owner into view.
  document.addEventListener('scroll', () => show(owner === document.activeElement ? owner : null));
  document.addEventListener('keydown', ({ key }) => key === 'Escape' && show(null));
}
