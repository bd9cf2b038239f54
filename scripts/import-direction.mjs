// The lint rule that keeps imports pointing one way: hosts -> core -> api <- plugins.
import { posix, relative, sep } from 'node:path';
import { readJson, root } from './build/paths.mjs';

const BROWSER_API = /^src\/api\/(view|fields)$/;
/** They hold no class or state and need no Node, so a contract that a browser part shares may bundle its own copy. */
const PORTABLE_API = /^src\/api\/(token|text\/suggest)$/;
const LAYERS = {
  api: /^src\/api(\/|$)/,
  core: /^(src\/(api|core)(\/|$)|schemas\/)/,
  hosts: /^(src\/(api|core|hosts)(\/|$)|src\/webview\/messages$)/,
  testing: /^src\/(api|core|testing)(\/|$)/,
  webview: /^src\/(webview\/|api\/(view|fields)$)/,
};

function pluginFault(file, target) {
  const [, id, part] = file.split('/');
  const [top, other, ...rest] = target.split('/');
  if (PORTABLE_API.test(target)) return undefined;
  if (part === 'view' ? BROWSER_API.test(target) : target === 'src/api' || top === 'schemas')
    return undefined;
  if (top !== 'plugins')
    return `A plugin may import only ${part === 'view' ? 'src/api/view' : 'src/api'} from src/.`;
  if (other === id)
    return rest[0] === 'vscode' && part !== 'vscode' ? 'Only vscode/ may import from vscode/.' : undefined;
  const { requires = [], optional = [] } = readJson(`plugins/${id}/plugin.json`);
  if (![...requires, ...optional].includes(other)) return `Declare "${other}" in plugins/${id}/plugin.json.`;
  return /^(view\/)?contract$/.test(rest.join('/'))
    ? undefined
    : `Import only the contract.ts of "${other}".`;
}

export function importFault(file, specifier) {
  const isEditorCode = /^(src\/hosts|plugins\/[^/]+)\/vscode\//.test(file);
  if (specifier === 'vscode')
    return isEditorCode ? undefined : 'Only src/hosts/vscode/ and plugins/*/vscode/ import vscode.';
  if (!specifier.startsWith('.')) return undefined;
  const target = posix.join(posix.dirname(file), specifier);
  if (file.startsWith('plugins/')) return pluginFault(file, target);
  const layer = file.split('/')[1];
  const isAllowed = LAYERS[layer]?.test(target) && (isEditorCode || !target.startsWith('src/hosts/vscode/'));
  return isAllowed ? undefined : `src/${layer} must not import ${target}.`;
}

export const importDirection = {
  meta: { type: 'problem' },
  create(context) {
    const file = relative(root, context.filename).split(sep).join('/');
    const check = ({ source }) => {
      const message = typeof source?.value === 'string' && importFault(file, source.value);
      if (message) context.report({ node: source, message });
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
    };
  },
};
