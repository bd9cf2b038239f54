import assert from 'node:assert/strict';
import { isOverdue, lend } from './loans.js';

const loan = lend('ladder', new Date('2027-03-01'));
assert.equal(isOverdue(loan, new Date('2027-03-08')), false);
assert.equal(isOverdue(loan, new Date('2027-03-09')), true);
console.log('The loan rules hold.');
