'use strict';

module.exports = { showProgress: require('./messages').showProgress };
