import type { CardKind, Piece } from '../model/drawing';

export const KINDS: Record<CardKind, { name: string; icon: string }> = {
  pm: { name: 'PM', icon: 'compass' },
  worker: { name: 'Worker', icon: 'tools' },
  qc: { name: 'QC', icon: 'verified' },
  script: { name: 'Script', icon: 'code' },
  approval: { name: 'Approval', icon: 'person' },
};

export interface Tool {
  piece: Piece;
  key: string;
  hint: string;
}

export const TOOLS: Tool[] = [
  { piece: { kind: 'pm' }, key: 'P', hint: 'An agent that plans the work for the tasks after it' },
  { piece: { kind: 'worker' }, key: 'W', hint: 'An agent that does a task' },
  {
    piece: { kind: 'qc' },
    key: 'Q',
    hint: 'Drop it on a task to have the work checked, and redone if need be',
  },
  { piece: { kind: 'script' }, key: 'S', hint: 'Code that reshapes the outputs before it' },
  { piece: { kind: 'approval' }, key: 'A', hint: 'Waits until a person agrees' },
];
