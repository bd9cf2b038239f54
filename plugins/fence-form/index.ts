import { definePlugin, html, type Html } from '../../src/api';
import { parseForm, type FormField } from './parse-form';

function renderField({ name, kind, label, fixed }: FormField): Html {
  const caption = html`<span class="form-label">${label}</span>`;
  if (fixed !== undefined) return html`<div class="form-field">${caption}<output>${fixed}</output></div>`;
  return kind === 'input'
    ? html`<label class="form-field">${caption}<input type="text" name="${name}" autocomplete="off" data-keep></label>`
    : html`<div class="form-field">${caption}<div data-chat-input="${name}" data-label="${label}" data-keep></div></div>`;
}

function publishField(field: FormField): Html {
  if (field.fixed !== undefined) return renderField(field);
  return html`<label class="form-field"><span class="form-label">${field.label}</span><input type="text" placeholder="Filled in from the editor" disabled></label>`;
}

export default definePlugin({
  activate({ blocks }) {
    blocks.register<FormField[]>({
      language: 'vector-form',
      parse: parseForm,
      render: fields =>
        html`<div class="form" role="group" aria-label="Form">${fields.map(renderField)}</div>`,
      publish: fields =>
        html`<div class="form" role="group" aria-label="Form">${fields.map(publishField)}</div>`,
      fields: (fields, submitted) =>
        Object.fromEntries(
          fields.map(({ name, fixed }) => {
            const typed = Object.hasOwn(submitted, name) ? submitted[name] : undefined;
            return [name, fixed === undefined && typed ? typed : { text: fixed ?? '' }];
          }),
        ),
    });
  },
});
