// What counts as a word, for a search that runs in a browser. It needs no Node.
export { WORD, isStopWord, partsOf, spaced, stemOf } from '../words/vocabulary';
