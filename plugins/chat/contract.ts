import { token, type Disposable } from '../../src/api';

export interface AnswerEntry {
  label: string;
  detail?: string;
  /** The project file that the entry opens in the preview. */
  path: string;
}

/** All of it is plain text, so nothing from a repository can become markup. */
export interface Answer {
  text: string;
  entries?: AnswerEntry[];
  /** `command` is the id after `vectorWorkbench.`. */
  button?: { label: string; command: string; argument?: unknown };
}

export interface ChatCommand {
  /** Without the slash. */
  name: string;
  /** `prompt` is what was typed after the command. */
  answer(prompt: string): Promise<Answer>;
}

/**
 * The participant `@vector`. Put `chat` in `optional` and in `activateOn`. VS Code reads commands only from the
 * manifest, so also list each under `vscode.chatParticipants`: `[{ "id": "vectorWorkbench.chat", "commands": [...] }]`.
 */
export interface ChatService {
  /** A name can be taken only once. Pass the result to `ctx.own`. */
  addCommand(command: ChatCommand): Disposable;
  /** Without a known command, the answer lists those that there are. */
  answer(command: string | undefined, prompt: string): Promise<Answer>;
}

export const Chat = token<ChatService>('chat');
