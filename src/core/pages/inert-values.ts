import { randomBytes } from 'node:crypto';
import { isRecord } from '../../api';
import { replacePlaceholders } from '../../api/text/variables';

const PREFIX = `v${randomBytes(5).toString('hex')}x`;
const STAND_IN = new RegExp(`${PREFIX}(\\d+)x`, 'g');

/**
 * Stands a plain word in for each `#{placeholder}` while text is parsed, and puts the values in afterwards.
 * A value can then never become Markdown or YAML syntax, and an unquoted placeholder is no YAML comment.
 */
export class InertValues {
  private readonly values: string[] = [];

  get isEmpty(): boolean {
    return this.values.length === 0;
  }

  hideVariables(text: string, variables: Readonly<Record<string, string>>): string {
    return replacePlaceholders(text, (name, placeholder) =>
      Object.hasOwn(variables, name) ? this.hide(variables[name] ?? '') : placeholder,
    );
  }

  /** The placeholders come back as they were written. */
  hidePlaceholders(text: string): string {
    return replacePlaceholders(text, (_name, placeholder) => this.hide(placeholder));
  }

  restore(text: string): string {
    return this.isEmpty
      ? text
      : text.replace(STAND_IN, (word, index: string) => this.values[Number(index)] ?? word);
  }

  restoreDeep(value: unknown): unknown {
    if (this.isEmpty) return value;
    if (typeof value === 'string') return this.restore(value);
    if (Array.isArray(value)) return value.map(item => this.restoreDeep(item));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [this.restore(key), this.restoreDeep(item)]),
    );
  }

  private hide(value: string): string {
    return `${PREFIX}${this.values.push(value) - 1}x`;
  }
}
