import { defineView } from '../../../src/api/view';

export default defineView({
  blocks: {
    'task-details'({ element }) {
      element.addEventListener('click', ({ target }) => {
        const button = target instanceof Element ? target.closest<HTMLElement>('[data-copy]') : null;
        if (!button) return;
        void navigator.clipboard
          .writeText(button.dataset.copy ?? '')
          .then(() => button.classList.add('task-copied'));
        button.addEventListener('blur', () => button.classList.remove('task-copied'), { once: true });
      });
    },
  },
});
