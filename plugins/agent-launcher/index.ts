import { merge } from 'rxjs';
import { definePlugin } from '../../src/api';
import { Validation } from '../validation/contract';
import { handleActions } from './actions';
import { Buttons } from './buttons';
import { AgentButtons, AgentLauncher } from './contract';
import { Launcher } from './launcher';
import { serverFault } from './own-server';
import { agentFenceRule } from './slips';
import { TerminalSlot } from './terminals';
import { presetStateOf } from './trust';

export default definePlugin({
  activate(ctx) {
    const launcher = new Launcher(ctx);
    const { agentsFile, actionsFile, prompts, runs } = launcher;
    ctx.provide(AgentLauncher, {
      launch: request => launcher.launch(request),
      runHeadless: request => launcher.runHeadless(request),
      runProgram: request => launcher.runProgram(request),
      agentNames: () => launcher.agentNames(),
      prepareHeadless: choice => launcher.prepareHeadless(choice),
      chooseHeadless: async choice => (await launcher.prepareAgent(choice)).name,
      prepareAgent: (choice, title) => launcher.prepareAgent(choice, title),
      runTurn: request => launcher.turns.run(request),
      addDriver: driver => launcher.turns.addDriver(driver),
      resolvePrompt: request => prompts.resolve(request),
      installedWellKnown: () => launcher.installedWellKnown(),
      areInstalled: commands => launcher.areInstalled(commands),
      agents: () => launcher.agents(),
      registrationOf: agent => launcher.registrations.stateOf(agent),
      serverFault: () => serverFault(ctx),
      presetStateOf: ({ command }) => presetStateOf(ctx, command),
      configuredAction: (id, context) => actionsFile.request(id, context),
      addVariable: variable => prompts.addVariable(variable),
      running: () => runs.list(),
      reveal: id => runs.reveal(id),
      runs$: runs.events$.asObservable(),
    });
    ctx.provide(AgentButtons, new Buttons(ctx, launcher));
    ctx.provide(TerminalSlot, { fill: terminals => launcher.useTerminals(terminals) });
    handleActions(ctx, launcher);
    const validation = ctx.useOptional(Validation);
    if (validation) ctx.own(validation.addFenceRule(agentFenceRule(ctx, launcher)));
    ctx.own(
      merge(runs.events$, agentsFile.file.changed$, actionsFile.file.changed$).subscribe(() =>
        ctx.pages.refresh(),
      ),
    );
  },
});
