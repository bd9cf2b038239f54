import { definePlugin } from '../../src/api';
import { Sections, TheSections } from './sections';

export default definePlugin({ activate: ctx => ctx.provide(TheSections, new Sections()) });
