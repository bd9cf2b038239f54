/** Whether a query is long enough that search by meaning would help it. */
export function isQuestion(query: string): boolean {
  return query.trim().split(/\s+/).length >= 4;
}
