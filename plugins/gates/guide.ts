/** What agents are taught about checks and gates. */
export const GUIDE = {
  title: 'Checks',
  summary: `An item may need passing checks before it can be closed. \`vwb gate show ID\` or the tool \`gate_show\` lists what is missing.
After your last edit, run each with \`vwb check run NAME\` or \`check_run\`: only that records the result.`,
  details: `\`vwb check list\` names the checks. A result counts only for the code that it ran on, so run a check again after any change.
Never edit \`.vector/checks.yaml\` or the evidence to get past a gate. If a check cannot pass, say why and leave the item open.`,
};
