# The prompts that the tools language_quality_gate and language_best_practices return, for example:
# typescript: { quality-gate: prompts-00010-typescript-checks, best-practices: none }
