import { html, type Html, type HtmlValue } from '../../../src/api';
import type { Hit, MemoryDetails } from '../contract';
import { dayOf } from './display';

const FENCED = /^(`{3,}|~{3,}).*\n([^]*?)\n?^\1[ \t]*$/m;

function proseHtml(text: string): Html[] {
  const withCode = (paragraph: string): HtmlValue =>
    paragraph.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? html`<code>${part}</code>` : part));
  return text
    .split(/\n\s*\n/)
    .filter(paragraph => paragraph.trim())
    .map(paragraph => html`<p class="prose">${withCode(paragraph.replace(/^\n|\n$/g, ''))}</p>`);
}

/** Code is set off, and all else is shown as written: a memory is somebody else's text. */
function contentHtml(content: string): HtmlValue {
  return content
    .split(FENCED)
    .map((part, i) => [proseHtml(part), '', html`<pre><code>${part}</code></pre>`][i % 3]);
}

const action = (name: string, label: string): Html =>
  html`<button id="${name}" data-click="${name}">${label}</button>`;
const link = (name: string, value: string, label: string): Html =>
  html`<button class="link" data-click="${name}" data-value="${value}">${label}</button>`;

function fact(name: string, values: readonly HtmlValue[]): HtmlValue {
  const given = values.filter(Boolean);
  return (
    given.length > 0 && html`<dt>${name}</dt><dd>${given.map(value => html`<span>${value}</span>`)}</dd>`
  );
}

function associationsHtml(associations: readonly Hit[]): HtmlValue {
  const rows = associations.map(
    ({ id, summary, type, why }) =>
      html`<li>${link('memory', id, summary)}<span class="muted">${type} · ${why}</span></li>`,
  );
  return rows.length > 0 && html`<h2>Associations</h2><ul>${rows}</ul>`;
}

/** The page's script shows this in place of the content, and owns what is typed in it. */
const EDITOR = html`<form id="editor" hidden>
    <label for="text">Content</label>
    <textarea id="text" rows="12" spellcheck="false"></textarea>
    <div class="actions">
      <button class="primary" type="submit">Save</button>
      <button type="button" data-click="cancel">Cancel</button>
    </div>
  </form>
  <p id="notice" role="status"></p>`;

export function detailHtml({ memory, associations, narrative, episodeTitle }: MemoryDetails): Html {
  const { type, state, stale, salience, created, command, exitCode, path } = memory;
  return html`<header>
      <h1>${type}</h1>
      ${[state !== 'active' && state, stale && 'from the cache'].map(flag => flag && html`<span class="chip">${flag}</span>`)}
      <span class="muted" title="Importance is the salience field. It lifts a memory in recall.">${[dayOf(created), `importance ${Math.round(salience * 100)}%`].filter(Boolean).join(' · ')}</span>
    </header>
    <div id="reading">
      ${contentHtml(memory.content)}
      <div class="actions">
        ${action('edit', 'Edit')}
        ${state === 'archived' ? path && action('restore', 'Restore') : action('archive', 'Archive')}
        ${action('helpful', 'Helpful')} ${action('irrelevant', 'Irrelevant')} ${path && action('source', 'Open as Markdown')}
      </div>
    </div>
    ${EDITOR}
    <dl>
      ${fact(
        'Files',
        memory.files.map(file => link('file', file, file)),
      )}
      ${fact(
        'Symbols',
        memory.symbols.map(symbol => html`<code>${symbol}</code>`),
      )}
      ${fact('Command', [command && html`<code>${command}</code>`, exitCode !== undefined && `exit code ${exitCode}`])}
      ${fact(
        'Concepts',
        memory.concepts.map(concept => html`<span class="chip">${concept}</span>`),
      )}
      ${fact('Work session', [episodeTitle])} ${fact('Narrative', [narrative])} ${fact('Id', [memory.id])}
    </dl>
    ${associationsHtml(associations)}`;
}

export function failureHtml(reason: string): Html {
  return html`<header><h1>Memory</h1></header>
    <p class="alert">${reason}</p>
    ${EDITOR}`;
}
