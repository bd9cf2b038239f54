import mermaid from 'mermaid';
import { defineView } from '../../../src/api/view';

function themeVariables(): Record<string, string | boolean> {
  const style = getComputedStyle(document.documentElement);
  const colour = (name: string): string => style.getPropertyValue(`--vscode-${name}`).trim();
  const [background, text, surface] = [
    colour('editor-background'),
    colour('editor-foreground'),
    colour('editorWidget-background'),
  ];
  return {
    darkMode: !document.body.matches('.vscode-light, .vscode-high-contrast-light'),
    background,
    textColor: text,
    lineColor: text,
    mainBkg: surface,
    nodeBorder: colour('textLink-foreground'),
    primaryTextColor: text,
    edgeLabelBackground: background,
  };
}

/** As an image, a diagram keeps its own styles under the page's strict policy, and can run and fetch nothing. */
async function draw(source: string): Promise<HTMLElement> {
  const variables = themeVariables();
  mermaid.initialize({
    securityLevel: 'strict',
    theme: variables.darkMode ? 'dark' : 'default',
    themeVariables: variables,
  });
  const { svg } = await mermaid.render('diagram', source);
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  image.alt = `Diagram: ${/^\s*accDescr:(.+)/m.exec(source)?.[1] ?? source}`;
  const width = Number(/viewBox="\S+ \S+ (\S+)/.exec(svg)?.[1]);
  if (width > 0) image.width = Math.ceil(width);
  await image.decode();
  return image;
}

function describe(error: unknown): HTMLElement {
  const textContent = `This diagram cannot be drawn. ${error instanceof Error ? error.message : String(error)}`;
  return Object.assign(document.createElement('div'), { className: 'problem', textContent });
}

export default defineView({
  blocks: {
    mermaid({ element }) {
      let wanted = '';
      async function show(): Promise<void> {
        const source = element.querySelector('.diagram-source')?.textContent ?? '';
        const key = JSON.stringify([source, themeVariables()]);
        if (key === wanted) return;
        wanted = key;
        const result = await draw(source).catch(describe);
        if (key === wanted) element.querySelector('.diagram')?.replaceChildren(result);
      }
      const update = (): void => void show();
      const theme = new MutationObserver(update);
      theme.observe(document.documentElement, { attributeFilter: ['style'] });
      theme.observe(document.body, { attributeFilter: ['class'] });
      update();
      return { update, dispose: () => theme.disconnect() };
    },
  },
});
