// These tests run the real model. The product downloads it once, into the folder of the other test tools.
import { homedir } from 'node:os';
import { join } from 'node:path';

const tools = process.env.VWB_TOOLS ?? join(homedir(), '.cache', 'vector-workbench-tools');
export const HUB_CACHE = join(tools, 'huggingface');
process.env.HF_HUB_CACHE = HUB_CACHE;

export const WITH_MEANING = { semantic: true, yes: true };
