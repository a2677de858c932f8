'use strict';

// Makes sense of whatever was pasted: ids in all their forms, and the words of a search.

const CHAIN_DIGITS = 15;
/** Fewer hex digits than this are more likely a number or a word than the start of an id. */
const LEAST_PREFIX = 4;

/** Where an id can stand in a longer text, the most telling place first. */
const ID_PATTERNS = [
  /\[([\da-f]{15})[ ,\]]/g,
  /(?:chain|trace)[_. -]?(?:id)?\\?["']?\s*[=:]\s*\\?["']?(?:0x)?([\da-f]{1,32})\b/g,
  /\b[\da-f]{2}-([\da-f]{32})-[\da-f]{16}\b/g,
  /\b(?:0x)?([\da-f]{15})\b/g,
  /\b([\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12})\b/g,
];

/** @param {string} text */
const unquoted = (text) => text.trim().replace(/^(["'`“‘])([^"“”]*)(\1|[”’])[,;]?$/, '$2');

/**
 * @param {import('./chains').Chains} chains
 * @param {string} text
 * @returns {number[]} The chain that it names, or those whose ids start with it.
 */
function chainsNamed(chains, text) {
  const folded = unquoted(text.toLowerCase());
  for (const pattern of ID_PATTERNS) {
    for (const [, digits] of folded.matchAll(pattern)) {
      const id = digits.replaceAll('-', '').padStart(CHAIN_DIGITS, '0').slice(-CHAIN_DIGITS);
      const chain = chains.find(id);
      if (chain >= 0) return [chain];
    }
  }
  const [, mark, prefix] = /^(#?0x|[#[])?([\da-f]{1,15})$/.exec(folded) ?? [];
  if (prefix === undefined || (!mark && prefix.length < LEAST_PREFIX)) return [];
  /** @type {number[]} */
  const found = [];
  for (let chain = 0; chain < chains.count; chain++) {
    // A C program can print an id without its leading zeros.
    const id = chains.idOf(chain);
    if ((id[0] === '0' && prefix[0] !== '0' ? id.replace(/^0+/, '') : id).startsWith(prefix)) {
      found.push(chain);
    }
  }
  return found;
}

/** @param {string} line In lower case. */
const namesChain = (line) => ID_PATTERNS.slice(0, 2).some((pattern) => line.search(pattern) >= 0);

/**
 * @param {string} query
 * @returns {string[]} Its words. What is in quotes is one.
 */
function termsOf(query) {
  const terms = query.match(/(?:["“][^"”]*["”]|\S)+/g) ?? [];
  const bare = terms.map((term) => unquoted(term).replace(/^([^=]+=)["'](.*)["']$/, '$1$2'));
  return [...new Set(bare)].filter(Boolean);
}

module.exports = { chainsNamed, namesChain, termsOf, unquoted };
