// Fields that are bound to a key of a JSON object in the file.
import { createContext, useContext, useId, type ReactElement, type ReactNode } from 'react';
import type { Json } from '../model/drawing';
import { Field, type FieldProps } from './field';

export const Form = createContext<{ fields: Json; set(values: Json): void }>({ fields: {}, set() {} });

type BoundProps = { name: string } & Omit<FieldProps, 'value' | 'onCommit'>;

function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export function Text({ name, ...props }: BoundProps): ReactElement {
  const { fields, set } = useContext(Form);
  return <Field {...props} value={textOf(fields[name])} onCommit={text => set({ [name]: text || null })} />;
}

export function Count({ name, least = 1, ...props }: BoundProps & { least?: number }): ReactElement {
  const { fields, set } = useContext(Form);
  const isValid = (text: string): boolean => text === '' || (/^\d{1,9}$/.test(text) && Number(text) >= least);
  return (
    <Field
      {...props}
      look="number"
      value={textOf(fields[name])}
      check={text => (isValid(text) ? undefined : `Enter a whole number from ${least}.`)}
      onCommit={text => set({ [name]: text ? Number(text) : null })}
    />
  );
}

/** A list, an entry to a line. A file that holds it as one text keeps it so. */
export function Lines({ name, ...props }: BoundProps): ReactElement {
  const { fields, set } = useContext(Form);
  const value = fields[name];
  const linesOf = (text: string): string[] => text.split('\n').filter(line => line.trim());
  const tidy = (text: string): string => linesOf(text).join('\n');
  return (
    <Field
      {...props}
      look="prose"
      placeholder="One to a line"
      value={Array.isArray(value) ? value.map(textOf).join('\n') : textOf(value)}
      tidy={tidy}
      onCommit={text => set({ [name]: typeof value === 'string' ? tidy(text) : linesOf(text) })}
    />
  );
}

export function Flag({ name, label }: { name: string; label: string }): ReactElement {
  const { fields, set } = useContext(Form);
  return (
    <label className="flag">
      <input
        type="checkbox"
        checked={fields[name] === true}
        onChange={({ target }) => set({ [name]: target.checked || null })}
      />
      {label}
    </label>
  );
}

interface ChoiceProps {
  name: string;
  label: string;
  /** The first stands for a missing key too. */
  options: [value: unknown, text: string][];
}

export function Choice({ name, label, options }: ChoiceProps): ReactElement {
  const { fields, set } = useContext(Form);
  const id = useId();
  const chosen = options.findIndex(([value]) => value === fields[name]);
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select
        id={id}
        value={Math.max(0, chosen)}
        onChange={({ target }) => set({ [name]: options[target.selectedIndex]?.[0] })}
      >
        {options.map(([, text], index) => (
          <option key={index} value={index}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

interface SectionProps {
  title: string;
  isOpen?: boolean;
  children: ReactNode;
}

export function Section({ title, isOpen = true, children }: SectionProps): ReactElement {
  return (
    <details open={isOpen}>
      <summary>{title}</summary>
      {children}
    </details>
  );
}
