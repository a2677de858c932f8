'use strict';

// Sends requests to the loopback port in its argument, as many as each message from its parent
// asks for. It speaks over bare sockets, so that it stays ahead of the server.

const net = require('node:net');

const CONNECTIONS = 16;
const REQUEST = Buffer.from('GET /items/7 HTTP/1.1\r\nHost: localhost\r\n\r\n');
const LAST_BYTE = '!'.charCodeAt(0);

let unsent = 0;
let unanswered = 0;

function sendNext(socket) {
  if (unsent === 0) return;
  unsent--;
  socket.write(REQUEST);
}

const sockets = Array.from({ length: CONNECTIONS }, () => {
  const socket = net.connect({ host: '127.0.0.1', port: Number(process.argv[2]), noDelay: true });
  return socket.on('data', (bytes) => {
    if (bytes.at(-1) !== LAST_BYTE) return;
    if (--unanswered === 0) process.send('done');
    else sendNext(socket);
  });
});

process.on('disconnect', () => process.exit());
process.on('message', (count) => {
  unsent = unanswered = count;
  sockets.forEach(sendNext);
});
