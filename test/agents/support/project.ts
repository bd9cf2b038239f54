// A small project with one task, which a check gates.
export const TASK = 'shop-a1b2';
export const TASK_PATH = `.beans/${TASK}--greet.md`;

export const shop = {
  '.beans.yml': 'beans:\n  prefix: shop-\n',
  [TASK_PATH]:
    '---\ntitle: Greet the customer\nstatus: in-progress\ntype: task\n---\n\nWrite greeting.txt.\n',
  '.vector/checks.yaml':
    "checks:\n  greets: { run: grep hello greeting.txt }\ngates:\n  - { kind: task, status: completed, require: ['check:greets'] }\n",
};
