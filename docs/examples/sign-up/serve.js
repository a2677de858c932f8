'use strict';

const { createServer } = require('node:http');
const { json } = require('node:stream/consumers');

/** Answers each JSON request with `handle`, prints the server's URL, and stops on SIGTERM. */
function serve(handle, onClose) {
  const server = createServer(async (request, response) => {
    try {
      response.end(JSON.stringify(await handle(await json(request))));
    } catch (error) {
      response.writeHead(500).end(JSON.stringify({ error: error.message }));
    }
  });
  const host = process.env.DEMO_HOST ?? '127.0.0.1';
  server.listen(0, host, () => console.log(`http://${host}:${server.address().port}`));
  process.once('SIGTERM', () => server.close(onClose));
}

async function post(url, body) {
  const response = await fetch(url, { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return response.json();
}

module.exports = { post, serve };
