import { defineView } from '../../../src/api/view';

export default defineView({
  blocks: {
    drift({ element }) {
      let hadFocus = element.contains(document.activeElement);
      element.addEventListener('focusin', () => (hadFocus = true));
      return {
        // Confirming removes the notice with its button, so the keyboard carries on from the title.
        dispose() {
          if (!hadFocus || !document.hasFocus() || document.activeElement !== document.body) return;
          const title = [...document.querySelectorAll<HTMLElement>('main h1')].find(h1 => h1.offsetParent);
          if (title) Object.assign(title, { tabIndex: -1 }).focus({ preventScroll: true });
        },
      };
    },
  },
});
