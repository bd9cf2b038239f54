// Turns a selection or a failed command into a memory, and keeps what could not be saved.
import { randomUUID } from 'node:crypto';
import { BehaviorSubject } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, WorkbenchError, messageOf } from '../../../src/api';
import { MAX_CONTENT_BYTES, type NewMemory } from '../contract';
import { summaryOf } from '../format';
import { tellingLinesOf, type Failure } from '../known-errors';
import { TheService } from '../service';
import type { Context } from '../store';
import type { DetailView } from './detail';
import { fileIn, inert } from './display';
import { screenSecrets } from './screening';
import { PREFIX, setContext, setting } from './settings';
import { symbolsOf } from './symbols';

const UNSAVED_KEY = 'memory.unsaved';
const QUESTIONS = {
  decision: ['Remember This Decision', 'What was decided, and why?'],
  error: ['Remember This Error', 'What went wrong, and what fixed it?'],
  insight: ['Remember This Insight', 'What did you find out?'],
} as const;

export interface Unsaved {
  key: string;
  memory: NewMemory;
  allowSecret: boolean;
}

function fenced(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return text.trim() === '' ? '' : `${fence}${language}\n${text.replace(/^\s*\n/, '').trimEnd()}\n${fence}`;
}

interface Question {
  title: string;
  prompt: string;
  /** Code or output that goes below the note. */
  quote: string;
  isOptional: boolean;
}

async function askForNote({ title, prompt, quote, isOptional }: Question, value: string): Promise<string> {
  const room = MAX_CONTENT_BYTES - Buffer.byteLength(quote) - 2;
  if (room < 0)
    throw new WorkbenchError(
      'too-large',
      `A memory holds ${MAX_CONTENT_BYTES / 1024} KiB. Select less: it cites the file anyway.`,
    );
  const note = await vscode.window.showInputBox({
    title,
    value,
    prompt: inert(prompt),
    ignoreFocusOut: true,
    validateInput: text =>
      Buffer.byteLength(text) > room
        ? 'This is too long for a memory.'
        : !isOptional && !text.trim()
          ? 'A memory cannot be empty.'
          : undefined,
  });
  if (note === undefined) throw new WorkbenchError('cancelled', 'Nothing was remembered.');
  return note.trim();
}

export class Recorder {
  /** Outlives the window, in this person's state for the workspace. */
  readonly unsaved$: BehaviorSubject<readonly Unsaved[]>;

  constructor(
    private readonly ctx: Context,
    private readonly detail: DetailView,
  ) {
    this.unsaved$ = new BehaviorSubject(ctx.use(Editor).state.get<readonly Unsaved[]>(UNSAVED_KEY) ?? []);
    ctx.own(this.unsaved$.subscribe(({ length }) => setContext('unsaved', length > 0)));
  }

  async rememberSelection(type: keyof typeof QUESTIONS): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const path = fileIn(this.ctx, editor);
    const quote = editor ? fenced(editor.document.getText(editor.selection), editor.document.languageId) : '';
    const symbols = editor && path && quote ? symbolsOf(editor) : [];
    const [title, prompt] = QUESTIONS[type];
    await this.record(
      { title: path ? `${title}: ${path}` : title, prompt, quote, isOptional: quote !== '' },
      async () => ({ type, files: path ? [path] : [], symbols: await symbols }),
    );
  }

  async rememberFailure(failure: Failure | undefined): Promise<void> {
    if (!failure)
      throw new WorkbenchError(
        'not-found',
        setting('terminalErrorMonitoring')
          ? 'No failed command has been seen. That needs a terminal with shell integration.'
          : `Failed commands are not watched. Turn on ${PREFIX}.terminalErrorMonitoring, and run it again.`,
      );
    const { command, exitCode, output } = failure;
    const quote = fenced(tellingLinesOf(output).join('\n'), 'text');
    const prompt = `What fixed "${summaryOf(command)}"?`;
    await this.record(
      { title: 'Remember Last Failed Command', prompt, quote, isOptional: false },
      async () => ({ type: 'error', command: command.slice(0, 1000), exitCode }),
    );
  }

  async retry(key: string | undefined): Promise<void> {
    const choices = this.unsaved$.value.map(value => ({ label: summaryOf(value.memory.content), value }));
    const unsaved = key
      ? this.unsaved$.value.find(each => each.key === key)
      : await this.ctx.ui.pick('Retry Unsaved Memory', choices);
    if (!unsaved) return;
    const options = { modal: true, detail: unsaved.memory.content.slice(0, 1000) };
    const choice = await vscode.window.showInformationMessage(
      'This memory is not saved yet.',
      options,
      'Retry',
      'Copy',
      'Discard',
    );
    if (choice === 'Retry') await this.save(unsaved);
    else if (choice === 'Copy') await vscode.env.clipboard.writeText(unsaved.memory.content);
    else if (choice === 'Discard') await this.setUnsaved(unsaved.key, undefined);
  }

  /** Declining the warning about a secret goes back to the note, so that it can be fixed. */
  private async record(
    question: Question,
    fields: () => Promise<Omit<NewMemory, 'content'>>,
    typed = '',
  ): Promise<void> {
    const note = await askForNote(question, typed);
    const content = `${note}\n\n${question.quote}`.trim();
    const { command, ...rest } = await fields();
    const screened = await screenSecrets(`${content}\n${command ?? ''}`);
    if (!screened) return this.record(question, fields, note);
    const { clean, allowSecret } = screened;
    const memory = { ...rest, content: clean(content), command: command && clean(command) };
    await this.save({ key: randomUUID(), memory, allowSecret });
  }

  private async setUnsaved(key: string, unsaved: Unsaved | undefined): Promise<void> {
    const next = [...this.unsaved$.value.filter(other => other.key !== key), ...(unsaved ? [unsaved] : [])];
    this.unsaved$.next(next);
    await this.ctx.use(Editor).state.update(UNSAVED_KEY, next);
  }

  private async save(unsaved: Unsaved): Promise<void> {
    const service = this.ctx.use(TheService);
    let saved;
    try {
      saved = await service.remember(unsaved.memory, unsaved);
    } catch (error) {
      await this.setUnsaved(unsaved.key, unsaved);
      const message = inert(`Not saved, but kept for a retry. ${messageOf(error)}`);
      const isRetried = await vscode.window.showErrorMessage(message, 'Retry');
      if (isRetried && this.unsaved$.value.includes(unsaved)) await this.save(unsaved);
      return;
    }
    await this.setUnsaved(unsaved.key, undefined);
    const [twin] = saved.similar;
    const said = saved.state === 'pending' ? 'Sent to Mnemonic, which has not encoded it yet' : 'Remembered';
    if (!twin) return void vscode.window.setStatusBarMessage(`$(check) ${said}`, 5000);
    const buttons = ['Show the Older', ...(saved.state === 'active' ? ['Archive the Older'] : [])];
    const choice = await vscode.window.showInformationMessage(
      inert(`${said}. An older memory says nearly the same: ${twin.summary}`),
      ...buttons,
    );
    if (choice === buttons[0]) await this.detail.open(twin.id);
    else if (choice) await service.archive(twin.id);
  }
}
