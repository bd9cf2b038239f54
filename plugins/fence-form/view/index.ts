import { defineView, type FieldValue, type MountedBlock, type ViewBlock } from '../../../src/api/view';
import type { ChatInput, ChatInputs } from '../../chat-input/view/contract';

type Control = Pick<ChatInput, 'value' | 'focus'> & Partial<Pick<ChatInput, 'dispose'>>;

const CONTROLS = '.form input[name], .form [data-chat-input]';
/** An edit of the form itself replaces its elements. The field that had the focus then takes it back. */
let lastFocused: { key: string; element: HTMLElement } | undefined;

function nameOf(element: HTMLElement): string {
  return element.dataset.chatInput ?? element.getAttribute('name') ?? '';
}

/**
 * Forms may share a field's name, so each form has a slot among the drafts of that name. An edit gives a form
 * another id, and it then takes over the slot of one that is gone.
 */
function draftKeyOf(element: HTMLElement, { id, page }: ViewBlock): string {
  const name = nameOf(element);
  const owners = page.drafts.get<string[]>(`form-slots ${name}`) ?? [];
  const isGone = (owner: string): boolean => !document.querySelector(`[data-block="${CSS.escape(owner)}"]`);
  const slot = [owners.indexOf(id), owners.findIndex(isGone)].find(at => at !== -1) ?? owners.length;
  if (owners[slot] !== id) page.drafts.set(`form-slots ${name}`, Object.assign([...owners], { [slot]: id }));
  return `form ${name} ${slot}`;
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

async function bind(element: HTMLElement, block: ViewBlock): Promise<[string, Control]> {
  const { page } = block;
  const key = draftKeyOf(element, block);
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

async function mountForm(block: ViewBlock): Promise<MountedBlock> {
  const controls = await Promise.all(
    [...block.element.querySelectorAll<HTMLElement>(CONTROLS)].map(field => bind(field, block)),
  );
  return {
    fields: () => Object.fromEntries(controls.map(([name, control]) => [name, control.value()])),
    dispose: () => controls.forEach(([, control]) => control.dispose?.()),
  };
}

export default defineView({ blocks: { 'vector-form': mountForm } });
