import { definePlugin } from '../../src/api';
import { Sections, SectionsToken } from './sections';

export default definePlugin({ activate: ctx => ctx.provide(SectionsToken, new Sections()) });
