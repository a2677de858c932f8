'use strict';

const js = require('@eslint/js');
const globals = require('globals');

const PAGE = 'js/tools/view/page/**';

module.exports = [
  { ignores: ['**/build/', '.cache/', 'prebuilds/'] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'max-len': ['error', { code: 100, ignoreUrls: true, ignoreRegExpLiterals: true }],
      // Terminal escapes and NULs are what our escaping code and its tests are about.
      'no-control-regex': 'off',
      'no-trailing-spaces': 'error',
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'no-var': 'error',
      'prefer-const': 'error',
      quotes: ['error', 'single', { avoidEscape: true, allowTemplateLiterals: true }],
      semi: 'error',
      strict: ['error', 'global'],
    },
  },
  { files: ['**/*.js', '**/*.cjs'], languageOptions: { sourceType: 'commonjs' } },
  { ignores: [PAGE], languageOptions: { globals: globals.nodeBuiltin } },
  {
    files: ['**/*.js', '**/*.cjs'],
    ignores: [PAGE],
    languageOptions: { globals: globals.node },
  },
  { files: [PAGE], languageOptions: { globals: globals.browser } },
  // Tests run code in a browser through page.evaluate(), and under jest.
  {
    files: ['test/**'],
    languageOptions: { globals: { document: 'readonly', window: 'readonly' } },
  },
  { files: ['test/fixtures/**/jest*/**'], languageOptions: { globals: globals.jest } },
];
