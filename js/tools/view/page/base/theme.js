'use strict';

// Light or dark: the system's, until the user chooses one.

const { byId } = require('./dom');

const KEY = 'hitrace-theme';

/** @param {string} [choice] To keep. A browser can refuse storage to a file. */
function remembered(choice) {
  try {
    if (choice) localStorage.setItem(KEY, choice);
    return localStorage.getItem(KEY);
  } catch {
    return choice;
  }
}

/** @param {() => void} onChange */
function followTheme(onChange) {
  const { dataset } = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  /** @param {string} [choice] */
  const apply = (choice) => {
    dataset.theme = remembered(choice) ?? (system.matches ? 'dark' : 'light');
  };
  /** @param {string} [choice] */
  const change = (choice) => {
    apply(choice);
    onChange();
  };
  system.onchange = () => change();
  byId('theme').onclick = () => change(dataset.theme === 'dark' ? 'light' : 'dark');
  apply();
}

module.exports = { followTheme };
