// The site's script. Pages can be read without it: it adds the search and the plugins' browser parts.
import type { View, ViewPage } from '../../../src/api/view';
import type { SiteData } from './data';
import { Ranking } from './ranking';
import { installSearch } from './search-box';

declare const vectorSite: SiteData;

const root = new URL('..', (document.currentScript as HTMLScriptElement).src);

/** Browser parts tell the theme by the classes that the editor gives a page. */
function followTheme(): void {
  const dark = matchMedia('(prefers-color-scheme: dark)');
  const apply = (): string => (document.body.className = dark.matches ? 'vscode-dark' : 'vscode-light');
  dark.addEventListener('change', apply);
  apply();
}

function applyConfinedStyles(): void {
  for (const { plugin, css } of vectorSite.confined) {
    const sheet = new CSSStyleSheet();
    try {
      sheet.insertRule(`@scope ([data-template="${plugin}"]) { ${css} }`);
      document.adoptedStyleSheets.push(sheet);
    } catch {
      console.warn(`The view.css of "${plugin}" has unbalanced braces, and is not used.`);
    }
  }
}

function mountBlocks(): void {
  const refuse = (): Promise<never> => Promise.reject(new Error('This works only in the editor.'));
  const viewOf = async (plugin = ''): Promise<View> => {
    const address = vectorSite.scripts[plugin];
    return address ? ((await import(new URL(address, root).href)) as { default: View }).default : {};
  };
  const drafts = new Map<string, unknown>();
  const page: ViewPage = {
    styleNonce: '',
    runAction: refuse,
    use: refuse,
    drafts: {
      get: <T>(key: string) => drafts.get(key) as T | undefined,
      set: (key, value) => drafts.set(key, value),
    },
  };
  for (const element of document.querySelectorAll<HTMLElement>('[data-block][data-plugin]')) {
    const { block: id = '', language = '', plugin } = element.dataset;
    viewOf(plugin)
      .then(({ blocks }) => (blocks?.[language] ?? blocks?.['*'])?.({ element, id, page, send: refuse }))
      .catch((error: Error) => {
        element.append(
          Object.assign(document.createElement('p'), { className: 'muted', textContent: error.message }),
        );
      });
  }
}

function markHeadings(): void {
  const links = [...document.querySelectorAll<HTMLAnchorElement>('.site-contents a')];
  const isAbove = (link: Element): boolean =>
    (document.getElementById(link.getAttribute('href')?.slice(1) ?? '')?.getBoundingClientRect().top ?? 0) <
    120;
  const mark = (): void => {
    const current = links.findLast(isAbove);
    for (const link of links) link.ariaCurrent = link === current ? 'location' : null;
  };
  addEventListener('scroll', mark, { passive: true });
}

followTheme();
applyConfinedStyles();
markHeadings();
const [menu, here] = [
  document.querySelector('.site-menu'),
  document.querySelector<HTMLElement>('[aria-current="page"]'),
];
if (menu && here && here.offsetTop > menu.clientHeight - 80)
  menu.scrollTop = here.offsetTop - menu.clientHeight / 2;
const box = document.querySelector<HTMLElement>('.site-search');
if (box && vectorSite.search) installSearch(box, new Ranking(vectorSite, vectorSite.search, root), root);
// Browsers load no modules from disk.
if (location.protocol !== 'file:') mountBlocks();
