'use strict';

const { hiTraceChain } = require('hitrace');
const { countWords } = require('./build/Release/words.node');

hiTraceChain.run('count', async () => {
  console.log(await new Promise((resolve) => countWords('one id, one timeline', resolve)));
});
