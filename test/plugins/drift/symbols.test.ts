import { expect, it } from 'vitest';
import { sourceOf } from '../../../plugins/drift/symbols';

it.each([
  ['pay', 'pay(1);\n', 'export async function pay(a) {\nreturn "}";\n}', '\n\n// Next\nfunction b() {}'],
  ['pay', 'const payer = 1;\n', 'const pay = a =>\n  a + 1;', '\nconst b = pay(2);'],
  ['pay', '', 'const pay = `a\nb\n`;', '\nlet b;'],
  [
    'pay',
    'import os\n',
    '@cached\ndef pay(a):\n    b = 1\n\n    return b',
    '\n\ndef other():\n    return pay(1)',
  ],
  ['Pay', '', 'func (c *Cart) Pay() int {\n\treturn 1\n}', '\nfunc b() {}'],
  [
    'pay',
    'class A {\n',
    '  public int pay(int a)\n  {\n    return a;\n  }',
    '\n  int b() { return pay(1); }\n}',
  ],
  ['B.pay', 'class A {\n  pay() {}\n}\nclass B {\n', '  pay() {\n    go();\n  }', '\n}'],
])('finds %s between %j and what follows', (symbol, above, own, below) => {
  expect(sourceOf(symbol, above + own + below)).toBe(own);
});

it.each(['gone', 'L1-L2', '('])('finds no %s', symbol => {
  expect(sourceOf(symbol, 'function pay() {\n  return gone(1);\n}')).toBeUndefined();
});
