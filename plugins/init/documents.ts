// The starter vault's documents. Ids that tools and existing vaults rely on keep their usual codes.
import { setFrontmatterField } from '../../src/api';
import { RULE_FILE, RULE_TEMPLATE, documentAt, ruleFileText, today } from '../documents/contract';
import { TYPES } from './settings';

const WELCOME = 'doc/project/project-00001-start-here.md';

const fence = (language: string, ...lines: string[]): string =>
  ['```' + language, ...lines, '```'].join('\n');

function button(
  language: string,
  label: string,
  profile: string,
  prompt: string,
  ...inputs: string[]
): string {
  const input = inputs.length > 0 ? ['input:', ...inputs.map(line => `  ${line}`)] : [];
  return fence(language, `label: ${label}`, `profile: ${profile}`, `prompt: ${prompt}`, ...input);
}

function markdown(
  [type, code, slug]: readonly string[],
  fields: string[],
  date: string,
  blocks: string[],
): string {
  const identity = [`id: ${type}-${code}-${slug}`, `type: ${type}`, `code: "${code}"`, `slug: ${slug}`];
  const frontmatter = [
    '---',
    ...identity,
    ...fields,
    `created: ${date}`,
    `updated: ${date}`,
    'tags: []',
    'related: []',
    '---',
  ];
  return `${[frontmatter.join('\n'), ...blocks].join('\n\n')}\n`;
}

function document(path: string, title: string, description: string, ...blocks: string[]): [string, string] {
  const { type = '', code = '', slug = '', group } = documentAt(path) ?? {};
  const place = group ? [`${TYPES.find(({ name }) => name === type)?.layout}: ${group}`] : [];
  const text = markdown(
    [type, code, slug],
    ['title: Untitled', `description: ${description}`, ...place],
    today(),
    [`# ${title}`, ...blocks],
  );
  return [path, setFrontmatterField(text, 'title', title)];
}

function template(id: string, type: string, place: string[], ...blocks: string[]): [string, string] {
  const fields = ['title: <Title>', 'description: <One sentence that says what this is about.>', ...place];
  return [
    `doc/template/doc/${id}.md`,
    markdown([type, '<code>', '<slug>'], fields, '<YYYY-MM-DD>', ['# <Title>', ...blocks]),
  ];
}

const FINISH = 'When you have finished, call `validate_fix` and fix what it still reports.';

const discuss = (id: string): string =>
  button(
    'vector-agent-inline-action',
    'Discuss this with an agent',
    'code',
    'prompts-00008-discuss',
    `document: ${id}`,
  );

const prompts = (): [string, string][] => [
  document(
    'doc/prompts/authoring/prompts-00001-create-doc-type.md',
    'Finish a new type',
    'Returned by create_doc_type_prompt.',
    'The type `#{doc-type}` now exists, with the `#{layout}` layout. Its entry in `.vector/document-types.yaml` names its template. Give that template the sections that every such document should have, and keep its frontmatter and its placeholders in angle brackets.',
    FINISH,
  ),
  document(
    'doc/prompts/authoring/prompts-00002-create-doc.md',
    'Write a new document',
    'Returned by create_doc_prompt.',
    'A new #{doc-type} is waiting at `#{file-path}`, with the code `#{code}` and the slug `#{slug}`.',
    '1. Replace every placeholder in angle brackets, in the frontmatter and in the buttons too.\n2. Write its sections from what you know. Say what is still open instead of guessing.\n3. Refer to another document by its id in double square brackets.',
    FINISH,
  ),
  document(
    'doc/prompts/actions/prompts-00004-execute-task-phase.md',
    'Carry out a phase',
    'Sent by the button of a phase in a task.',
    'Read the task `#{task}` with `find_doc`, and the documents that it links to. Carry out "#{phase}" and nothing beyond it.',
    'Run the tests that cover your change. Tick each step that you have done with `patch_doc`, and note below the steps whatever you could not do.',
    FINISH,
  ),
  document(
    'doc/prompts/authoring/prompts-00005-create-document.md',
    'Create a document',
    'Sent by the form for a new document.',
    'Create a #{document-type} called "#{document-name}". Call `create_doc_prompt` first, and follow what it returns. The author asks for this:',
    '#{message}',
  ),
  document(
    'doc/prompts/authoring/prompts-00006-update-document.md',
    'Update a section',
    'Sent by the sparkle beside a heading.',
    'Read `#{document-stem}` with `find_doc`. Change its section "#{document-header}" with `patch_doc`, and leave the rest alone. The author asks for this:',
    '#{prompt-message}',
    FINISH,
  ),
  document(
    'doc/prompts/actions/prompts-00007-repair-documents.md',
    'Repair the documents',
    'Has an agent fix what validation cannot.',
    'Call `validate_fix`. Fix each error that remains with the smallest edit, without deleting what anyone wrote, and repeat until none is left. List the warnings for a person to review.',
    button('vector-agent-button', 'Repair with an agent', 'create-doc', 'prompts-00007-repair-documents'),
  ),
  document(
    'doc/prompts/actions/prompts-00008-discuss.md',
    'Discuss a document',
    'Sent by the discussion button of a document.',
    'Read `#{document}` with `find_doc`, and the code that it concerns. Change nothing until you are asked to. The author opens with this:',
    '#{prompt-message}',
  ),
  document(
    'doc/prompts/authoring/prompts-00009-create-document-type.md',
    'Create a type',
    'Sent by the form for a new type.',
    'Create a document type called "#{type-name}". Choose the layout that suits it, call `create_doc_type_prompt` with a code width of 5, and follow what it returns. The author describes it so:',
    '#{message}',
  ),
  document(
    'doc/prompts/actions/prompts-00010-plan-work.md',
    'Plan the work',
    'Sent by the button of an RFC.',
    'Read `#{document}` with `item_show`, and the code that it concerns. Split its work into tasks that one agent can finish and that can be checked on their own.',
    'Create each with `task_from`, giving the section that calls for it as the source. Then add a checklist to its file. Change no code.',
  ),
];

const forms = (): [string, string][] => [
  document(
    'doc/form/form-00001-create-document.md',
    'Create a document',
    'Has an agent write a new document.',
    fence(
      'vector-form',
      'document-type = input(#{document-type})',
      'document-name = input("Title")',
      'message = chat-input("What should it say?")',
    ),
    button('vector-agent-button', 'Create the document', 'create-doc', 'prompts-00005-create-document'),
  ),
  document(
    'doc/form/form-00002-create-document-type.md',
    'Create a document type',
    'Has an agent set up a new type.',
    fence(
      'vector-form',
      'type-name = input("Name")',
      'message = chat-input("What is it for, and which states does one go through?")',
    ),
    button('vector-agent-button', 'Create the type', 'create-doc', 'prompts-00009-create-document-type'),
  ),
];

const templates = (): [string, string][] => [
  template('template-00004-document', '<type>', [], '## Summary'),
  template(
    'template-00005-prompt',
    'prompts',
    ['category: <Category>'],
    'Say what the agent should read, do and leave alone.',
  ),
  template(
    'template-00007-task',
    'task',
    ['status: todo'],
    discuss('task-<code>-<slug>'),
    '## Goal',
    'Say what is true once this is done.',
    '## Phase 1',
    '- [ ] The first step',
    button(
      'vector-agent-action',
      'Carry out this phase',
      'code',
      'prompts-00004-execute-task-phase',
      'task: task-<code>-<slug>',
      'phase: Phase 1',
    ),
  ),
  template(
    'template-00008-rfc',
    'rfc',
    ['status: draft'],
    discuss('rfc-<code>-<slug>'),
    '## Problem',
    '## Proposal',
    '## Alternatives',
    '## Decision',
    button(
      'vector-agent-action',
      'Plan the work as tasks',
      'create-doc',
      'prompts-00010-plan-work',
      'document: rfc-<code>-<slug>',
    ),
  ),
];

function rules(): [string, string][] {
  const [, text] = document(
    RULE_FILE,
    'Working with documents',
    'Which types there are, and how an agent creates and changes a document.',
    `This rule is written from [[${RULE_TEMPLATE}]] whenever a type is added. Make lasting changes there.`,
    '## Types',
    '#{types}',
    '## Rules',
    '- Create a document with `create_doc_prompt`, which gives it the next code. Never choose a code yourself.\n- Read one with `find_doc`, and change it with `patch_doc`.\n- Change a status with `item_status`, which moves the file.\n- Create a task with `task_from`, which links it to the section that calls for it.',
  );
  return [
    [`doc/template/ai/${RULE_TEMPLATE}.md`, text],
    [RULE_FILE, ruleFileText(text, TYPES)],
  ];
}

function welcome(name: string): [string, string] {
  return document(
    WELCOME,
    `Start here: ${name}`,
    'What this project is, and how its documents work.',
    'Decisions and prompts live in `doc/` as Markdown, so they are reviewed and versioned with the code. A button in a document starts a coding agent in a terminal.',
    'To turn a decision into work, press the plus beside one of its headings, or have an agent plan it. The tasks appear in the Tasks view and on the board.',
    '## Try it',
    'Have an agent look around and describe this project.',
    button(
      'vector-agent-action',
      'Describe this project',
      'create-doc',
      'prompts-00006-update-document',
      'document-stem: project-00001-start-here',
      'document-header: About this project',
      'prompt-message: Read the repository, then say what it is for, how it is laid out and how to test it.',
    ),
    'Or have one draft your first proposal.',
    fence(
      'vector-open-doc',
      'label: Draft an RFC',
      'doc: form-00001-create-document',
      'input:',
      '  document-type: rfc',
    ),
    '## About this project',
    'Nothing here yet.',
    '## Make it yours',
    // A link would cite these files, and the page would drift whenever one is edited.
    '- `.vector/document-types.yaml` says which kinds of document there are.\n- `.vector/agents.yaml` says which programs the buttons start.\n- [[ai-rule-00003-documentation|The rule for agents]] says how they work with documents.\n- `vwb validate` checks everything, here and in CI.',
  );
}

export function starterDocuments(name: string): Record<string, string> {
  return Object.fromEntries([welcome(name), ...prompts(), ...forms(), ...templates(), ...rules()]);
}
