// Secrets by their shape. It is a safety net, and cannot know every kind.

const SHAPES: Record<string, RegExp> = {
  'a private key': /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[^]*?(?:-----END [A-Z ]*-----|$)/g,
  'an AWS access key': /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  'an access token':
    /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|[sr]k_(?:live|test)_|sk-|AIza|hf_)(?=[\w-]{0,200}[A-Z\d])[\w-]{20,}/g,
  'a JSON web token': /\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]*/g,
  'a password in an address': /(?<=:\/\/[^\s:/@]{0,100}:)(?![$<*{[])[^\s@/]{3,200}(?=@)/g,
  'an authorization header':
    /(?<=\b(?:Bearer|Authorization: Basic) )(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{16,}/gi,
  // The value must hold a digit or be quoted, and be no call, which spares `token = readToken()` and prose.
  'a password or key':
    /(?<=(?:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)["']?[ \t]{0,3}[:=][ \t]{0,3})(?:(["'])(?![$<*{[])[^\s"']{6,200}\1|(?=[\w+/!@#%^&-]{0,200}\d)[\w+/=!@#%^&-]{6,}(?![\w+/=!@#%^&(-]))/gi,
};

/** What kinds of secret the text seems to hold, never the secrets themselves. */
export function secretsIn(text: string): string[] {
  return Object.entries(SHAPES).flatMap(([name, shape]) => (text.search(shape) === -1 ? [] : [name]));
}

export function redact(text: string): string {
  return Object.values(SHAPES).reduce((rest, shape) => rest.replace(shape, '[redacted]'), text);
}
