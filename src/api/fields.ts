/** A file that the user picked with `@`. `from` and `to` are offsets into the field's text, `to` excluded. */
export interface Mention {
  path: string;
  from: number;
  to: number;
}

export interface FieldValue {
  text: string;
  mentions?: Mention[];
}

/** Values by field name. */
export type Fields = Record<string, FieldValue>;
