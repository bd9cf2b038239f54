// On a long page or a site the host leaves code plain, and it is highlighted here as it nears the screen.
import { defineView } from '../../../src/api/view';

const nearing = new IntersectionObserver(
  entries => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) void highlight(target);
  },
  { root: document, rootMargin: '100% 0px' },
);

async function highlight(code: Element): Promise<void> {
  nearing.unobserve(code);
  const language = code.getAttribute('data-highlight') ?? '';
  const { default: common } = await import('highlight.js/lib/common');
  const hljs = common.getLanguage(language) ? common : (await import('highlight.js')).default;
  if (hljs.getLanguage(language))
    code.innerHTML = hljs.highlight(code.textContent ?? '', { language, ignoreIllegals: true }).value;
}

export default defineView({
  blocks: {
    '*'({ element }) {
      const code = element.querySelector('code');
      if (!code) return undefined;
      const update = (): void => {
        if (code.hasAttribute('data-highlight')) nearing.observe(code);
      };
      update();
      return { update, dispose: () => nearing.unobserve(code) };
    },
  },
});
