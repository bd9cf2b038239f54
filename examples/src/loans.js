const DAY_MS = 24 * 60 * 60 * 1000;
const LOAN_DAYS = 7;

export function lend(tool, today) {
  return { tool, due: new Date(today.getTime() + LOAN_DAYS * DAY_MS) };
}

export function isOverdue(loan, today) {
  return today > loan.due;
}
