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

export interface ToolCall {
  id: string;
  name: string;
  input: object;
}

export type ModelMessage =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls?: ToolCall[] }
  | { role: 'tool'; results: { id: string; text: string }[] };

export interface ModelTool {
  name: string;
  description: string;
  inputSchema: object;
}

/** One of the editor's language models. */
export interface Model {
  id: string;
  maxInputTokens: number;
  /** Pieces of the answer, and the tools that it wants called. */
  send(messages: readonly ModelMessage[], tools: readonly ModelTool[]): AsyncIterable<string | ToolCall>;
}

/** What was typed without a command. */
export interface Question {
  prompt: string;
  /** The earlier turns with `@vector`, oldest first. */
  history: { role: 'user' | 'assistant'; text: string }[];
  /** Project files that the user attached. */
  attached: string[];
  signal: AbortSignal;
  /** The model that is selected in the chat. */
  model: Model;
  /** By id, family or name. Throws if there is none. */
  findModel(name: string): Promise<Model>;
}

export interface Reply {
  /** Untrusted: it can hold no command link or HTML. */
  markdown(text: string): void;
  progress(message: string): void;
  /** Lists a project file among those that the answer drew on. */
  reference(path: string): void;
  /** A link to a project file, in the flow of the text. */
  cite(path: string, label: string): void;
}

export type Responder = (question: Question, reply: Reply) => Promise<void>;

/**
 * The participant `@vector`. Put `chat` in `optional` and in `activateOn`. VS Code reads commands only from the
 * manifest, so also list each under `vscode.chatParticipants`: `[{ "id": "vectorWorkbench.chat", "commands": [...] }]`.
 */
export interface ChatService {
  /** A name can be taken only once. Pass the result to `ctx.own`. */
  addCommand(command: ChatCommand): Disposable;
  /** Answers free text. The last one added wins. Pass the result to `ctx.own`. */
  addResponder(responder: Responder): Disposable;
  responder(): Promise<Responder | undefined>;
  /** Without a known command, the answer lists those that there are. */
  answer(command: string | undefined, prompt: string): Promise<Answer>;
}

export const Chat = token<ChatService>('chat');
