import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from '@codemirror/autocomplete';
import { isolateHistory } from '@codemirror/commands';
import { StateEffect, StateField, type EditorState, type Extension } from '@codemirror/state';
import { Decoration, EditorView } from '@codemirror/view';
import type { Mention, ViewPage } from '../../../src/api/view';

const addMention = StateEffect.define<Mention>();
const mark = Decoration.mark({ class: 'chat-mention' });

/** A mention moves with the text around it, and ends when its own text is edited. */
const mentionField = StateField.define<Mention[]>({
  create: () => [],
  update(mentions, { changes, effects, newDoc, docChanged }) {
    if (!docChanged) return mentions;
    return mentions
      .map(({ path, from, to }) => ({ path, from: changes.mapPos(from, 1), to: changes.mapPos(to, -1) }))
      .concat(effects.flatMap(effect => (effect.is(addMention) ? effect.value : [])))
      .filter(({ path, from, to }) => from < to && newDoc.sliceString(from, to) === `@${path}`)
      .sort((a, b) => a.from - b.from);
  },
  provide: field =>
    EditorView.decorations.from(field, all =>
      Decoration.set(all.map(({ from, to }) => mark.range(from, to))),
    ),
});

export function mentionsOf(state: EditorState): Mention[] {
  return state.field(mentionField);
}

function optionFor(path: string, index: number): Completion {
  const slash = path.lastIndexOf('/');
  return {
    label: path.slice(slash + 1),
    detail: path.slice(0, Math.max(slash, 0)),
    boost: -index,
    apply(view, _completion, from, to) {
      const end = from + path.length + 1;
      view.dispatch({
        changes: { from, to, insert: `@${path} ` },
        selection: { anchor: end + 1 },
        effects: addMention.of({ path, from, to: end }),
        annotations: isolateHistory.of('full'),
        scrollIntoView: true,
      });
    },
  };
}

export function mentions(page: ViewPage, initial: readonly Mention[]): Extension {
  async function suggest(context: CompletionContext): Promise<CompletionResult | null> {
    const typed = context.matchBefore(/(?<=^|[\s([{"'])@\S*/);
    if (!typed) return null;
    const paths = await page.runAction<string[]>('chat-input.files', { query: typed.text.slice(1) });
    return { from: typed.from, filter: false, options: paths.map(optionFor) };
  }
  return [
    mentionField.init(() => [...initial]),
    autocompletion({ override: [suggest], icons: false, interactionDelay: 0 }),
  ];
}
