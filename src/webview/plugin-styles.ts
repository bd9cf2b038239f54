import type { PluginAssets } from './messages';

let applied = { signature: '', sheets: [] as CSSStyleSheet[] };

function sheetOf({ css, confinedTo }: PluginAssets['styles'][number]): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  if (confinedTo === undefined) sheet.replaceSync(css);
  else {
    try {
      sheet.insertRule(`@scope ([data-template="${confinedTo}"]) { ${css} }`);
    } catch {
      // A stray brace would end the scope early, and `insertRule` takes one rule only.
      console.warn(`The view.css of "${confinedTo}" has unbalanced braces, and is not used.`);
    }
  }
  return sheet;
}

/** A sheet for each plugin, so that a fault in one cannot swallow the next. */
export function applyPluginStyles(styles: PluginAssets['styles']): void {
  const signature = JSON.stringify(styles);
  if (signature === applied.signature) return;
  const others = document.adoptedStyleSheets.filter(sheet => !applied.sheets.includes(sheet));
  applied = { signature, sheets: styles.map(sheetOf) };
  document.adoptedStyleSheets = [...applied.sheets, ...others];
}
