/** What agents are taught about tasks. */
export const GUIDE = {
  title: 'Tasks',
  summary: `Work is tracked as tasks: Markdown files in \`.beans/\`. Change them through the tools, which lock and check.

- Before you start, claim a task: \`vwb task claim [ID]\` or the tool \`task_claim\`. Never just set it in progress.
- Tick its checklist as you go, and record follow-up work as new tasks.
- When it is done, run \`vwb task update ID --status completed\` or the tool \`item_status\`.
- The task's file belongs in the same commit as the work. If your sandbox refuses a commit, leave that to the person.`,
  details: `| To | Command (add \`--json\`) | MCP tool |
| --- | --- | --- |
| See what can start | \`vwb task list --ready\` | \`beans_query\` with \`operation: "ready"\` |
| Search | \`vwb task list --search WORD\` | \`beans_query\` with \`search\` |
| Read | \`vwb task show ID\` | \`beans_view\` |
| Take the next task | \`vwb task claim\` | \`task_claim\` |
| Create | \`vwb task create "Title" --type bug --parent ID --body TEXT\` | \`beans_create\` |
| Add notes | \`vwb task update ID --body-append TEXT\` | \`beans_update\` with \`bodyAppend\` |
| Tick an item | \`vwb task update ID --body-replace-old "[ ] X" --body-replace-new "[x] X"\` | \`beans_complete_tasks\` |
| Wait for another task | \`vwb task update ID --blocked-by OTHER\` | \`beans_update\` with \`blockedBy\` |
| Give a task back | \`vwb task update ID --status todo\` | \`beans_update\` |

Unless \`.beans.yml\` lists others, statuses are draft, todo, in-progress, completed and scrapped; types are milestone, epic,
feature, bug and task; priorities are critical, high, normal, low and deferred. A milestone holds epics, an epic holds
features, and any of these holds bugs and tasks.

When you replace a whole body, pass the \`etag\` that you read as \`--if-match\`, so that nobody's edit is lost.
Scrap a task that is no longer wanted, and say why; do not delete it.`,
};
