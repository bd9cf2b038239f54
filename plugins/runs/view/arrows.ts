const BEND = 20;

/** Joins each task's card to those of its dependencies. A card's size depends on its text, so only the page knows it. */
export function drawArrows(): void {
  const cards = [...document.querySelectorAll<HTMLElement>('[data-task]')];
  const byId = new Map(cards.map(card => [card.dataset.task, card]));
  const middleOf = (card: HTMLElement): number => card.offsetTop + card.offsetHeight / 2;
  const arrows = cards.flatMap(to =>
    (JSON.parse(to.dataset.after ?? '[]') as string[]).map(id => {
      const from = byId.get(id);
      if (!from) return '';
      const [x, y, endX, endY] = [
        from.offsetLeft + from.offsetWidth,
        middleOf(from),
        to.offsetLeft,
        middleOf(to),
      ];
      return `M${x} ${y}C${x + BEND} ${y} ${endX - BEND} ${endY} ${endX} ${endY}m-5 -4l5 4l-5 4`;
    }),
  );
  document.querySelector('#graph path')?.setAttribute('d', arrows.join(''));
}
