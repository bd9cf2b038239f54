import type { Item, Phase, Problem, Role } from '../../src/api';
import type { Proof } from '../gates/contract';

export interface ReportedItem extends Pick<Item, 'id' | 'kind' | 'title' | 'path' | 'line'> {
  role: Role | null;
  status: string | null;
  phase: Phase | null;
  progress?: { done: number; total: number };
  /** What the branch did to it. Absent if it only cites changed code, or is an open thread. */
  change?: 'completed' | 'added' | 'status' | 'edited' | 'removed';
  /** How it passed its gate. */
  evidence?: Omit<Proof, 'override'>;
  /** The changed files that it cites. */
  cites?: string[];
  /** For a thread: the file and line that it is on. */
  on?: { path: string; line?: number };
}

export interface DriftedItem extends Pick<Item, 'id' | 'kind' | 'title' | 'path' | 'line'> {
  /** `unknown`: the clone is too shallow to tell. */
  state: 'drifted' | 'unknown';
  because: { path: string; message: string }[];
}

export interface Override extends Pick<Item, 'id' | 'kind' | 'title' | 'path' | 'line' | 'status'> {
  by: string;
  at: string;
  reason: string;
  missing: string[];
}

export interface BranchReport {
  /** As it was given. */
  base: string;
  passed: boolean;
  /** Only those that the branch brought. */
  problems: Problem[];
  /** How many more the base has too. */
  existing: number;
  drifted: DriftedItem[];
  items: ReportedItem[];
  overrides: Override[];
  /** What a reader should know about the report itself, as Markdown. */
  notes: string[];
}
