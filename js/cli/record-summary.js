'use strict';

const { Reader } = require('../reader/reader');
const { counted, say, shellWord } = require('./messages');
const { reportLosses, reportProblems } = require('./recordings');

/**
 * Says on stderr what `hitrace record` caught, and what to run next.
 *
 * @param {string} dir
 */
function printSummary(dir) {
  const reader = new Reader([dir], { follow: true, skipParents: true });
  const files = reader.files();
  const events = files.reduce((sum, file) => sum + file.events, 0);
  const processes = counted(new Set(files.map(({ key }) => key)).size, 'process', 'processes');
  if (files.length === 0) {
    say('nothing was recorded: no process loaded hitrace');
    say("Node.js must get NODE_OPTIONS, and a C program must be linked with 'hitrace config --libs'");
  } else if (events === 0) {
    say(`no events were recorded, though ${processes} loaded hitrace`);
    say('the program may have no markers (try hiTraceMeter.trace), or only ones below HITRACE_LEVEL');
  } else {
    say(`recorded ${counted(events, 'event')} from ${processes} in ${dir}`);
    say(`next: hitrace export ${shellWord(dir)} --format text`);
  }
  reportLosses(reader);
  reportProblems(reader);
  reader.close();
}

module.exports = { printSummary };
