import * as hitrace from './index.js';

export * from './index.js';
export default hitrace;
