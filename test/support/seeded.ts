// A property test tries the same cases on every run, so that a failure can be repeated. `npm run fuzz` tries others.
import fc from 'fast-check';

fc.configureGlobal({ seed: 1 });
