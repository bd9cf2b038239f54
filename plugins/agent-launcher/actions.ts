import { WorkbenchError, type PluginContext } from '../../src/api';
import { migrate } from './config/agents-file';
import { AGENTS_PATH, type AgentInfo, type ResolvedPrompt } from './contract';
import { checkId, partsOf, readInstruction } from './instructions';
import { KNOWN_CLIS, cliOf } from './known-clis';
import type { Launcher } from './launcher';
import { describeUnresolved, toVariables } from './prompts';
import type { Registration } from './registration';

interface RunInput {
  prompt: string;
  profile?: string;
  agent?: string;
  input?: Record<string, unknown>;
}

export function handleActions(ctx: PluginContext, launcher: Launcher): void {
  const { actions } = ctx;

  actions.handle<{ id: string; part?: number }, string>('agent.instruction', {
    async run({ id, part }) {
      checkId(id);
      const text = await readInstruction(await launcher.agentsFile.folder(), id);
      if (part === undefined) return text;
      const parts = partsOf(text);
      if (part > parts.length) throw new WorkbenchError('not-found', `Its last part is ${parts.length}.`);
      return parts[part - 1] ?? '';
    },
  });

  actions.handle<RunInput, { agent: string; exitCode?: number | null }>('agent.run', {
    async run({ prompt, profile, agent, input }, { signal, stdoutIsReserved }) {
      const request = {
        prompt: { id: prompt },
        variables: toVariables(input),
        title: prompt,
        profile,
        agent,
        signal,
      };
      const { run, ended } = await launcher.launch({ ...request, stdoutIsReserved });
      if (ctx.project.host === 'editor') return { agent: run.agent };
      return { agent: run.agent, exitCode: (await ended) ?? null };
    },
    format: ({ agent, exitCode }) => (exitCode ? `${agent} ended with exit code ${exitCode}.` : ''),
    exitCode: ({ exitCode }) => (exitCode === 0 ? 0 : 1),
  });

  actions.handle<RunInput, ResolvedPrompt>('agent.prompt', {
    async run({ prompt, input }) {
      const resolved = await launcher.prompts.resolve({
        prompt: { id: prompt },
        variables: toVariables(input),
      });
      if (resolved.unresolved.length > 0) ctx.ui.notify('warning', describeUnresolved(resolved.unresolved));
      return resolved;
    },
    format: ({ text }) => text,
  });

  actions.handle<object, AgentInfo[]>('agent.list', {
    run: () => launcher.agents(),
    format: (agents, style) =>
      style.table(
        agents.map(({ name, installed, profiles, command }) => [
          name,
          installed ? style.green('installed') : style.yellow('not installed'),
          profiles.join(', '),
          style.dim(command),
        ]),
      ) || `No agent is configured in ${AGENTS_PATH}.`,
  });

  actions.handle<object, { changed: boolean; agents: string[] }>('agent.migrate', {
    async run() {
      const before = await ctx.files.read(AGENTS_PATH, { unsaved: true });
      const { text, agents } = migrate(before);
      if (text !== before) await ctx.files.update(AGENTS_PATH, current => migrate(current).text);
      return { changed: text !== before, agents };
    },
    format: ({ changed, agents }) =>
      changed
        ? `Migrated ${AGENTS_PATH}.${agents.length > 0 ? ` New commands for: ${agents.join(', ')}.` : ''}`
        : `${AGENTS_PATH} needs no migration.`,
  });

  actions.handle<{ clis?: string[] }, Registration[]>('agent.register', {
    async run({ clis = [] }) {
      const names =
        clis.length > 0
          ? clis
          : (await launcher.agentsFile.read()).agents.map(({ command }) => cliOf(command)?.name);
      const registrations: Registration[] = [];
      for (const cli of KNOWN_CLIS.filter(({ name }) => names.includes(name)))
        registrations.push(await launcher.registrations.add(cli));
      return registrations;
    },
    format: registrations =>
      registrations
        .map(
          ({ cli, path, added }) => `${cli}: ${added ? 'registered' : 'was registered already'} in ${path}`,
        )
        .join('\n') || `${AGENTS_PATH} uses none of: ${KNOWN_CLIS.map(({ name }) => name).join(', ')}.`,
  });
}
