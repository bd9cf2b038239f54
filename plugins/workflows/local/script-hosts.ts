// The programs that run a transformer. Each reads {source, input} on standard input and prints the result alone:
// whatever the script prints goes to standard error.

export const NODE_HOST = `
const print = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
const fail = error => {
  console.error(String(error));
  process.exit(1);
};
process.once('beforeExit', () => fail('The script waits for something that never happens.'));
require('node:stream/consumers').json(process.stdin).then(async ({ source, input }) => {
  const module = { exports: {} };
  const AsyncFunction = (async () => {}).constructor;
  // The inner function lets a script declare these names itself, or be a bare body that returns its result.
  const body = 'return (async () => {' + source + '\\n;return __entry(typeof transform === "function" && transform)})()';
  const entry = declared => {
    const { exports } = module;
    const transform = [exports, exports?.default, exports?.transform, declared].find(f => typeof f === 'function');
    if (!transform) throw new Error('The script must export a function, or define transform(input).');
    return transform(input);
  };
  const names = { module, exports: module.exports, require, input, tasks: input.tasks, __entry: entry };
  const result = await new AsyncFunction(...Object.keys(names), body)(...Object.values(names));
  print(typeof result === 'string' ? result : result == null ? '' : JSON.stringify(result, null, 2), () => process.exit(0));
}).catch(fail);
`;

export const PYTHON_HOST = `
import asyncio, inspect, json, sys
request = json.load(sys.stdin)
out, sys.stdout = sys.stdout.buffer, sys.stderr
scope = {'__name__': 'transformer'}
exec(compile(request['source'], 'transformer', 'exec'), scope)
if not callable(scope.get('transform')):
    sys.exit('The script must define transform(input).')
result = scope['transform'](request['input'])
if inspect.iscoroutine(result):
    result = asyncio.run(result)
text = result if isinstance(result, str) else '' if result is None else json.dumps(result, indent=2, ensure_ascii=False)
out.write(text.encode())
out.flush()
`;
