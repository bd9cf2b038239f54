// Between the daemon's objects and ours. It has no field for files, symbols or commands, so those end the content.
import { isRecord } from '../../../src/api';
import type { Memory, NewMemory, Pattern } from '../contract';
import { isoTime, summaryOf, textOf } from '../format';
import { nonsense, type Json } from './client';

const TRAILER = /\n\n((?:(?:File|Symbol|Concept|Link|Command|Exit code): .*(?:\n|$))+)$/;

/** An empty list may be null or absent. */
export function listOf(value: unknown): unknown[] {
  if (value === undefined || value === null) return [];
  if (!Array.isArray(value)) throw nonsense('a list is no list');
  return value;
}

export function recordOf(value: unknown): Json {
  if (!isRecord(value)) throw nonsense('an object is missing');
  return value;
}

export function toContent({
  content,
  files,
  symbols,
  concepts,
  links,
  command,
  exitCode,
}: NewMemory): string {
  const fields = {
    File: files,
    Symbol: symbols,
    Concept: concepts,
    Link: links,
    Command: command,
    'Exit code': exitCode,
  };
  const lines = Object.entries(fields).flatMap(([name, values]) =>
    [values ?? []].flat().map(value => `${name}: ${String(value).replace(/\s*\n\s*/g, ' ')}`),
  );
  return lines.length > 0 ? `${content}\n\n${lines.join('\n')}` : content;
}

/** Keeps only what we use, which drops the embedding. */
export function toMemory(value: unknown): Memory {
  const wire = recordOf(value);
  if (!textOf(wire.id) || typeof wire.content !== 'string') throw nonsense('a memory has no id or content');
  const trailer = TRAILER.exec(wire.content);
  const content = wire.content.slice(0, trailer?.index);
  const field = (name: string): string[] =>
    (trailer?.[1] ?? '')
      .split('\n')
      .flatMap(line => (line.startsWith(`${name}: `) ? line.slice(name.length + 2) : []));
  const salience = Number(wire.salience ?? wire.initial_salience) || 0;
  const created = isoTime(textOf(wire.created_at) || textOf(wire.timestamp)) ?? '';
  return {
    id: textOf(wire.id),
    content,
    summary: summaryOf(content) || summaryOf(textOf(wire.summary)),
    type: textOf(wire.type) || 'general',
    salience: Math.max(0, Math.min(1, salience)),
    concepts: [...new Set([...field('Concept'), ...listOf(wire.concepts).map(textOf)])],
    episode: textOf(wire.episode_id) || undefined,
    files: field('File'),
    symbols: field('Symbol'),
    links: field('Link'),
    command: field('Command')[0],
    exitCode: field('Exit code').map(Number)[0],
    created: created.startsWith('0001') ? '' : created,
    state: wire.state === 'archived' || wire.state === 'merged' ? 'archived' : 'active',
  };
}

export function toPattern(value: unknown): Pattern {
  const wire = recordOf(value);
  const evidence = listOf(wire.evidence_ids).map(textOf);
  return {
    id: textOf(wire.id),
    kind: textOf(wire.pattern_type) || 'pattern',
    title: textOf(wire.title),
    evidence,
  };
}
