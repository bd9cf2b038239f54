import {
  codeOf,
  messageOf,
  readUserConfig,
  type ActionCall,
  type PluginContext,
  type PluginStatus,
  type Project,
} from '../../src/api';
import { describeFound, foundItems } from '../found/contract';
import { Git } from '../git/contract';
import { Validation } from '../validation/contract';
import { examineAgents } from './agents';
import { fixFor, type Finding } from './finding';
import { examineNeeds } from './needs';
import { examineRuns } from './runs';

const CONFIG_FILE = /^(\.beans\.yml|\.vector\/([^/]+|dashboards\/.*)\.ya?ml)$/;

/** Validation covers only the project. Whichever section is asked for, the whole file must parse. */
async function examineUserConfig(project: Project): Promise<Finding[]> {
  const message = await readUserConfig(project, 'memory', () => undefined).catch(messageOf);
  const fix = 'Correct that file, which holds your own server addresses, or delete it.';
  return message ? [{ area: 'config', severity: 'warning', message, fix }] : [];
}

async function examineConfig(ctx: PluginContext, call: ActionCall): Promise<Finding[]> {
  const { files, problems, project } = ctx;
  const area = 'config';
  if (!(await files.kind('.vector')) && !(await files.kind('.beans.yml')) && !(await files.kind('.beans'))) {
    const fix = 'Run "vwb init" for documents and agents, or "vwb task init" for tasks.';
    if ((await examineFound(ctx)).length > 0) return [];
    return [{ area, severity: 'warning', message: 'This project has neither .vector/ nor .beans/.', fix }];
  }
  const all = (await ctx.useOptional(Validation)?.run(false, call))?.problems ?? (await problems.current());
  const faults = await examineUserConfig(project);
  for (const problem of all.filter(
    ({ path, rule }) => CONFIG_FILE.test(path) || rule.endsWith('missing-agent'),
  )) {
    const { path, line, severity, message } = problem;
    const isGone = await files.kind(path).then(
      kind => !kind,
      () => false,
    );
    const fix = isGone ? `Restore ${path}, or run "vwb init" for a new one.` : fixFor(problem);
    faults.push({ area, severity, message, fix, path, line });
  }
  return faults.length > 0 ? faults : [{ area, severity: 'ok', message: 'The config files are valid.' }];
}

async function examinePlugins({ actions }: PluginContext, config: readonly Finding[]): Promise<Finding[]> {
  const area = 'plugins';
  const statuses = await actions.run<PluginStatus[]>('plugin.list');
  const faults = statuses.flatMap(({ id, state, reason }): Finding[] => {
    // A fault in its settings is already listed, with its line.
    const [, summary, fault] = /^(.*?): (.+)/s.exec(reason ?? '') ?? [];
    const isListed = fault && config.some(({ message }) => message.endsWith(fault));
    const message = `The plugin "${id}" is not running. ${isListed ? `${summary}.` : reason}`;
    if (state === 'unapproved')
      return [{ area, severity: 'warning', message, fix: `Read it, then run "vwb plugin approve ${id}".` }];
    const fix = `Fix it, or set "${id}: false" under "plugins" in .vector/workbench.yaml.`;
    return state === 'failed' ? [{ area, severity: 'error', message, fix }] : [];
  });
  const on = statuses.filter(({ state }) => state === 'on').length;
  return faults.length > 0
    ? faults
    : [{ area, severity: 'ok', message: `${on} of ${statuses.length} plugins are on.` }];
}

async function examineGit(ctx: PluginContext): Promise<Finding[]> {
  const area = 'git';
  const git = ctx.useOptional(Git);
  if (!git) return [];
  try {
    if (String(await git.run(['rev-parse', '--is-shallow-repository'])).trim() !== 'true')
      return [{ area, severity: 'ok', message: 'The project is in a git repository.' }];
    return [
      {
        area,
        severity: 'warning',
        message: 'This is a shallow clone, so drift cannot be determined.',
        fix: 'Run "git fetch --unshallow".',
      },
    ];
  } catch (error) {
    const fixes: Record<string, string> = {
      'no-git': 'Install git.',
      'no-repository': 'Run "git init", and commit.',
      untrusted: 'Trust this workspace.',
    };
    const fix = fixes[codeOf(error) ?? ''] ?? 'Make "git status" work in this folder.';
    return [{ area, severity: 'warning', message: `Reviews and drift need git. ${messageOf(error)}`, fix }];
  }
}

async function examineFound({ catalog }: PluginContext): Promise<Finding[]> {
  const found = describeFound(catalog, await foundItems(catalog));
  return found ? [{ area: 'items', severity: 'ok', message: `Found ${found}, which work as they are.` }] : [];
}

export async function examine(ctx: PluginContext, call: ActionCall): Promise<Finding[]> {
  // Validation starts the plugins, which is when a faulty one fails.
  const config = await examineConfig(ctx, call);
  return [
    ...config,
    ...(
      await Promise.all([
        examinePlugins(ctx, config),
        examineGit(ctx),
        examineAgents(ctx),
        examineNeeds(ctx),
        examineRuns(ctx),
        examineFound(ctx),
      ])
    ).flat(),
  ];
}
