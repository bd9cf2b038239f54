import { acceptCompletion, closeCompletion, currentCompletions } from '@codemirror/autocomplete';
import { history, historyKeymap, insertNewline, standardKeymap } from '@codemirror/commands';
import { Prec } from '@codemirror/state';
import { EditorView, keymap, placeholder, type KeyBinding } from '@codemirror/view';
import { defineView, type FieldValue, type ViewPage } from '../../../src/api/view';
import type { ChatInput, ChatInputOptions, ChatInputs } from './contract';
import { markdownCues } from './markdown-cues';
import { mentions, mentionsOf } from './mentions';

function ownKeys({ onSubmit, onEscape }: ChatInputOptions): KeyBinding[] {
  const call = (handler: (() => void) | undefined): boolean => {
    handler?.();
    return handler !== undefined;
  };
  const escape = (view: EditorView): boolean => {
    const isListShown =
      currentCompletions(view.state).length > 0 ||
      view.dom.querySelector('.cm-tooltip-autocomplete') !== null;
    closeCompletion(view);
    return isListShown || call(onEscape);
  };
  return [
    { key: 'Escape', run: escape },
    { key: 'Mod-Enter', run: () => call(onSubmit) },
    { key: 'Tab', run: acceptCompletion },
  ];
}

/** A key that the editor used must not also reach an overlay around it, or VS Code. */
function handled(bindings: readonly KeyBinding[]): ReturnType<typeof keymap.of> {
  return keymap.of(bindings.map(binding => ({ ...binding, stopPropagation: true })));
}

function create(page: ViewPage, parent: HTMLElement, options: ChatInputOptions): ChatInput {
  const draft = page.drafts.get<FieldValue>(options.draftKey);
  const value = (): FieldValue => ({ text: view.state.doc.toString(), mentions: mentionsOf(view.state) });
  const view: EditorView = new EditorView({
    parent,
    doc: draft?.text ?? '',
    selection: { anchor: draft?.text.length ?? 0 },
    extensions: [
      Prec.highest(handled(ownKeys(options))),
      mentions(page, draft?.mentions ?? []),
      history(),
      handled([
        { key: 'Enter', run: insertNewline, shift: insertNewline },
        ...standardKeymap,
        ...historyKeymap,
      ]),
      markdownCues,
      placeholder(options.placeholder ?? 'Type @ to mention a file'),
      EditorView.lineWrapping,
      EditorView.cspNonce.of(page.styleNonce),
      EditorView.editorAttributes.of({ class: 'chat-input', 'data-keep': '' }),
      EditorView.contentAttributes.of({ 'aria-label': options.label }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) page.drafts.set(options.draftKey, state.doc.length > 0 ? value() : undefined);
      }),
    ],
  });
  return {
    value,
    focus: () => view.focus(),
    clear: () => view.dispatch({ changes: { from: 0, to: view.state.doc.length } }),
    dispose: () => view.destroy(),
  };
}

export default defineView<ChatInputs>({
  service: page => ({ create: (parent, options) => create(page, parent, options) }),
});
