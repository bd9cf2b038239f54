import { defineView, type FieldValue, type MountedBlock, type ViewBlock } from '../../../src/api/view';
import type { ChatInput, ChatInputs } from '../../chat-input/view/contract';

type Control = Pick<ChatInput, 'value' | 'focus'> & Partial<Pick<ChatInput, 'dispose'>>;

const CONTROLS = '.form input[name], .form [data-chat-input]';
/** An edit of the form itself replaces its elements. The field that had the focus then takes it back. */
let lastFocused: { key: string; element: HTMLElement } | undefined;

function nameOf(element: HTMLElement): string {
  return element.dataset.chatInput ?? element.getAttribute('name') ?? '';
}

/** By name, so that text outlives changes to the form, and numbered, since two forms may share a name. */
function draftKeyOf(element: HTMLElement): string {
  const namesakes = [...document.querySelectorAll<HTMLElement>(CONTROLS)].filter(
    other => nameOf(other) === nameOf(element),
  );
  return `form ${nameOf(element)} ${namesakes.indexOf(element)}`;
}

function bindInput(input: HTMLInputElement, key: string, { drafts }: ViewBlock['page']): Control {
  const save = (): void => drafts.set(key, input.value === '' ? undefined : { text: input.value });
  // The field shows before this script has loaded, and a quick reader may already have typed in it.
  const typedEarly = input.value;
  input.value = (drafts.get<FieldValue>(key)?.text ?? '') + typedEarly;
  if (typedEarly !== '') save();
  input.addEventListener('input', save);
  return { value: () => ({ text: input.value }), focus: () => input.focus({ preventScroll: true }) };
}

async function bind(element: HTMLElement, page: ViewBlock['page']): Promise<[string, Control]> {
  const key = draftKeyOf(element);
  const control =
    element instanceof HTMLInputElement
      ? bindInput(element, key, page)
      : (await page.use<ChatInputs>('chat-input')).create(element, {
          label: element.dataset.label ?? '',
          draftKey: key,
        });
  element.addEventListener('focusin', () => (lastFocused = { key, element }));
  const wasReplaced = lastFocused?.key === key && !lastFocused.element.isConnected;
  if (wasReplaced && document.hasFocus() && document.activeElement === document.body) control.focus();
  return [nameOf(element), control];
}

async function mountForm({ element, page }: ViewBlock): Promise<MountedBlock> {
  const controls = await Promise.all(
    [...element.querySelectorAll<HTMLElement>(CONTROLS)].map(field => bind(field, page)),
  );
  return {
    fields: () => Object.fromEntries(controls.map(([name, control]) => [name, control.value()])),
    dispose: () => controls.forEach(([, control]) => control.dispose?.()),
  };
}

export default defineView({ blocks: { 'vector-form': mountForm } });
