const { writeFileSync } = process.getBuiltinModule('node:fs');

process.on('exit', () => writeFileSync(process.env.VWB_PEAK_FILE, String(process.resourceUsage().maxRSS)));
