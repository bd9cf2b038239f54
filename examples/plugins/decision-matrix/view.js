import { rank } from './ranking.js';

/** @type {import('vector-workbench/api').View} */
export default {
  blocks: {
    'decision-matrix'({ element, id, page }) {
      const table = /** @type {HTMLTableElement} */ (element.querySelector('table'));
      const options = JSON.parse(table.dataset.options ?? '{}');
      const sliders = [...table.querySelectorAll('input')];
      const readWeights = () =>
        Object.fromEntries(sliders.map(slider => [slider.name, slider.valueAsNumber]));

      function show() {
        rank(readWeights(), options).forEach(({ total, isBest }, index) => {
          table.tBodies[0].rows[index].classList.toggle('best', isBest);
          table.querySelectorAll('output')[index].value = String(total);
        });
      }

      // A reader's own weights are a draft: they outlive a tab switch, and never touch the file.
      const draft = /** @type {Record<string, number> | undefined} */ (page.drafts.get(id));
      for (const slider of sliders) slider.valueAsNumber = draft?.[slider.name] ?? slider.valueAsNumber;
      show();
      table.addEventListener('input', () => {
        page.drafts.set(id, readWeights());
        show();
      });
    },
  },
};
