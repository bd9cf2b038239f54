import type { FromPage, PageRequestMessage, ToPage } from './messages';

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): unknown;
  setState(state: unknown): void;
};

const editor = acquireVsCodeApi();
const waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
let lastId = 0;

export function post(message: FromPage): void {
  editor.postMessage(message);
}

export function request<Result>(message: PageRequestMessage): Promise<Result> {
  const id = ++lastId;
  post({ type: 'request', id, request: message });
  return new Promise((resolve, reject) =>
    waiting.set(id, { resolve: result => resolve(result as Result), reject }),
  );
}

export function listen(receive: (message: Exclude<ToPage, { type: 'response' }>) => void): void {
  window.addEventListener('message', ({ data }: MessageEvent<ToPage>) => {
    if (data.type !== 'response') return receive(data);
    if (data.error === undefined) waiting.get(data.id)?.resolve(data.result);
    else waiting.get(data.id)?.reject(new Error(data.error));
    waiting.delete(data.id);
  });
  // A tab that is shown again loads the same shell, whose page and drafts are out of date by then.
  const first = editor.getState() === undefined && document.getElementById('page:first')?.textContent;
  editor.setState({ wasShown: true });
  if (first) receive(JSON.parse(first) as Extract<ToPage, { type: 'page' }>);
  post({ type: 'ready', hasPage: Boolean(first) });
}
