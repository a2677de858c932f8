/**
 * Gives an addon hitrace's headers and library. In the target of its binding.gyp:
 *
 *     "dependencies": ["<!(node -p \"require('hitrace/gyp').target\")"]
 */
export const target: string;
