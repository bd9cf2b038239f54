import type { RunState, WorkflowJson } from '../../workflows/contract';
import type { Drawing, Json, Piece, Point, Viewport } from './drawing';

/** `from` is the id of the dependency, and `to` the key of the task that waits for it. */
export interface Link {
  from: string;
  to: string;
}

/** One step of Undo. Tasks are named by their cards' keys, and among `values` null removes a key. */
export type Edit =
  | { type: 'add'; piece: Piece; after: string[]; position: Point }
  | { type: 'review'; keys: string[]; piece: Piece }
  | { type: 'duplicate' | 'move'; places: [key: string, position: Point][] }
  | { type: 'remove'; keys: string[]; links: Link[] }
  | { type: 'connect'; links: Link[] }
  | { type: 'group' | 'ungroup'; keys: string[] }
  | { type: 'nameGroup'; id: number; name: string }
  | { type: 'rename'; key: string; id: string }
  | { type: 'attach'; key: string; files: string[] }
  | { type: 'setTask'; key: string; values: Json }
  | { type: 'setLambda'; id: string; values: Json }
  | { type: 'adopt'; plan: WorkflowJson }
  | { type: 'setWorkflow'; values: Json };

export interface Outcome {
  added?: string[];
  renamed?: [from: string, to: string];
}

export type Choices = Record<'agents' | 'prompts' | 'tasks', { value: string; label?: string }[]>;

export interface ShownRun extends RunState {
  canResume: boolean;
}

export type ToCanvas =
  /** `outcomes` has one entry for each edit since the last drawing, whether it worked or not. */
  | { type: 'drawing'; drawing: Drawing; outcomes: Outcome[] }
  | { type: 'run'; run?: ShownRun }
  | { type: 'choices'; choices: Choices }
  | { type: 'viewport'; viewport?: Viewport };

export type FromCanvas =
  | { type: 'ready' | 'run' | 'draft' | 'export' | 'undo' | 'redo' }
  | { type: 'cancel' | 'resume' | 'showLog' | 'hideRun' }
  | { type: 'edit'; edit: Edit }
  | { type: 'viewport'; viewport: Viewport }
  | { type: 'pickFiles'; key: string }
  | { type: 'openFile'; path: string }
  | { type: 'openSource'; line?: number }
  | { type: 'openDeliverable'; taskId: string }
  | { type: 'decide'; taskId: string; approved: boolean };
