import type { ReactElement, ReactNode } from 'react';
import { STATUSES } from '../model/statuses';

export function Icon({ name }: { name: string }): ReactElement {
  return <span className={`codicon codicon-${name}`} aria-hidden />;
}

export function Status({ status, text }: { status: keyof typeof STATUSES; text: string }): ReactElement {
  const { icon, tone } = STATUSES[status];
  return (
    <span className={`note ${tone}`} title={text}>
      <Icon name={icon} />
      <span>{text}</span>
    </span>
  );
}

interface ButtonProps {
  icon?: string;
  /** The tooltip, and the name of a button without text. */
  label?: string;
  look?: 'primary' | 'secondary' | 'link';
  disabled?: boolean;
  /** Ignores the second click of a double click, which would undo the first. */
  isToggle?: boolean;
  onClick(): unknown;
  children?: ReactNode;
}

export function Button({
  icon,
  label,
  look,
  disabled,
  isToggle,
  onClick,
  children,
}: ButtonProps): ReactElement {
  return (
    <button
      className={look}
      title={label}
      aria-label={children ? undefined : label}
      disabled={disabled}
      onClick={({ detail }) => !(isToggle && detail > 1) && onClick()}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

export const classes = (...names: (string | false | undefined)[]): string => names.filter(Boolean).join(' ');
