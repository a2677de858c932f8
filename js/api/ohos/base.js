'use strict';

// These are only types. The names exist so that an import of them that lacks `type` still links
// where types are stripped and not compiled.

exports.AsyncCallback = undefined;
exports.BusinessError = undefined;
exports.Callback = undefined;
exports.ErrorCallback = undefined;
