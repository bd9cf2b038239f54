import type { FieldValue } from '../../../src/api/view';

export interface ChatInputOptions {
  /** The accessible name. */
  label: string;
  /** Text and mentions are kept under this key of the page's drafts, and restored from it. */
  draftKey: string;
  placeholder?: string;
  /** Ctrl+Enter or Cmd+Enter. */
  onSubmit?(): void;
  /** Esc, unless it closed the mention list. */
  onEscape?(): void;
}

export interface ChatInput {
  value(): FieldValue;
  focus(): void;
  /** Empties the editor and forgets its draft. */
  clear(): void;
  dispose(): void;
}

/** The service of the `chat-input` plugin's browser part. */
export interface ChatInputs {
  create(parent: HTMLElement, options: ChatInputOptions): ChatInput;
}
