import { useEffect, useId, useMemo, useRef, useState, type ChangeEvent, type ReactElement } from 'react';
import { Subject, debounceTime } from 'rxjs';
import { useStudio } from './store';

/** A pause in typing makes one step of Undo. */
const PAUSE_MS = 400;

export interface FieldProps {
  label: string;
  value: string;
  hint?: string;
  placeholder?: string;
  look?: 'line' | 'prose' | 'long' | 'code' | 'number';
  suggestions?: readonly { value: string; label?: string }[];
  /** Waits for Enter or for the focus to leave, where half a value would do harm. */
  isWhole?: boolean;
  /** Says what is wrong with a text, which is then not stored. */
  check?(text: string): string | undefined;
  /** The text as it will read back, if storing tidies it. */
  tidy?(text: string): string;
  onCommit(text: string): void;
}

/** Holds what is being typed until the file has it, and follows the file otherwise. */
export function Field(props: FieldProps): ReactElement {
  const {
    label,
    value,
    hint,
    placeholder,
    look = 'line',
    suggestions,
    isWhole,
    check,
    tidy,
    onCommit,
  } = props;
  const id = useId();
  const [draft, setDraft] = useState<string>();
  // Only a field that is being typed in is drawn again for each edit.
  const isSettled = useStudio(({ pending }) => draft !== undefined && pending === 0);
  const unsent = useRef<() => void>(undefined);
  const typed$ = useMemo(() => new Subject<void>(), []);
  const fault = draft === undefined || draft === value ? undefined : check?.(draft);

  function flush(): void {
    const send = unsent.current;
    unsent.current = undefined;
    send?.();
  }

  useEffect(() => {
    const pauses = typed$.pipe(debounceTime(PAUSE_MS)).subscribe(flush);
    return () => {
      pauses.unsubscribe();
      flush();
    };
  }, [typed$]);

  useEffect(() => {
    if (isSettled && !unsent.current)
      setDraft(text => (text !== undefined && tidy?.(text) === value ? text : undefined));
  }, [value, isSettled]);

  const shared = {
    id,
    placeholder,
    value: draft ?? value,
    spellCheck: false,
    'aria-invalid': fault !== undefined,
    'aria-describedby': (fault ?? hint) && `${id}-hint`,
    onChange({ target: { value: text } }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>): void {
      setDraft(text);
      unsent.current = () => (text !== value && check?.(text) ? undefined : onCommit(text));
      if (!isWhole) typed$.next();
    },
    onBlur: flush,
    onKeyDown({ key }: { key: string }): void {
      // The modifier of Save, Undo or Run goes down first, which gives the text a head start.
      if (key === 'Control' || key === 'Meta' ? !isWhole : key === 'Enter' && look === 'line') flush();
    },
  };
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {look !== 'line' && look !== 'number' ? (
        <textarea className={look} {...shared} />
      ) : (
        <input
          inputMode={look === 'number' ? 'numeric' : 'text'}
          list={suggestions && `${id}-list`}
          {...shared}
        />
      )}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map(option => (
            <option key={option.value} {...option} />
          ))}
        </datalist>
      )}
      {(fault ?? hint) && (
        <p id={`${id}-hint`} className={fault ? 'fault' : 'muted'}>
          {fault ?? hint}
        </p>
      )}
    </div>
  );
}
