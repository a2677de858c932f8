'use strict';

// Takes sign-ups, and passes them to the service whose URL is its argument.

const { post, serve } = require('./serve');

serve((form) => post(`${process.argv[2]}/accounts`, form));
