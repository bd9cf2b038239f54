import { AgentLauncher } from '../../plugins/agent-launcher/contract';
import { shellAt } from '../../plugins/agent-launcher/shell/shells';
import { TerminalSlot } from '../../plugins/agent-launcher/terminals';
import { Editor } from '../../src/api';

/** `ctx` as the editor's host gives it, with the workspace state and the secrets in plain objects. */
export function withEditor(ctx, { state = {}, secrets = {} }) {
  const editor = {
    state: { get: key => state[key], update: async (key, value) => void (state[key] = value) },
    secrets: { get: async key => secrets[key], store: async (key, value) => void (secrets[key] = value) },
    loadPanel() {},
  };
  const use = token => (token === Editor ? editor : ctx.use(token));
  return new Proxy(ctx, { get: (target, name) => (name === 'use' ? use : target[name]) });
}

/** Opens a webview's provider. `send` is a message from the page, and `posted` holds those to it. */
export function openView(provider) {
  const view = { posted: [], send: undefined };
  const webview = {
    onDidReceiveMessage: receive => ((view.send = receive), { dispose() {} }),
    postMessage: message => view.posted.push(message),
  };
  provider.resolveWebviewView({ webview, visible: true, onDidDispose() {} });
  return view;
}

/** The launcher, with a terminal that starts nothing. */
export function withIdleTerminal(ctx) {
  const session = { closed: Promise.resolve(), ended: Promise.resolve(0), reveal() {} };
  ctx.use(TerminalSlot).fill({ shell: () => shellAt(undefined), open: async () => session });
  return ctx.use(AgentLauncher);
}
