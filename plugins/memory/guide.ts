/** What agents are taught about memory. */
export const GUIDE = {
  title: 'Project memory',
  summary: `The team keeps its lessons as memories: decisions, errors with their fixes, and insights.

- Before you change a file, run \`vwb memory for-file PATH\` or the tool \`memory_for_file\`.
- When something fails or puzzles you, try \`vwb memory recall "WORDS"\` or \`memory_recall\` first.
- When you learn what the code does not show, run \`vwb memory add "TEXT" --type decision --file PATH\` or \`memory_remember\`.`,
  details: `| To | Command (add \`--json\`) | MCP tool |
| --- | --- | --- |
| Search | \`vwb memory recall "WORDS"\` | \`memory_recall\` |
| See what concerns a file | \`vwb memory for-file PATH\` | \`memory_for_file\` |
| Keep a lesson | \`vwb memory add "TEXT" --type insight --file PATH --symbol NAME\` | \`memory_remember\` |
| Keep a fix | \`vwb memory add "TEXT" --type error --command "npm test" --exit-code 1\` | \`memory_remember\` |
| Correct one | \`vwb memory amend ID "TEXT"\` | \`memory_amend\` |
| Retire one | \`vwb memory archive ID\` | \`memory_archive\` |

Search compares words, not meanings, so use the identifiers and error text that a memory would hold. Write one lesson to a
memory, with the point in its first line and the reason after it. If the result lists \`similar\` memories, amend one of those
and archive yours. Never store a secret. Commit new files under \`.vector/memory/\` with the work.`,
};
