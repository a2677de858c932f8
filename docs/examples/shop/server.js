'use strict';

// A small shop with four faults. Takes the database's port, prints its own URL, and stops when
// stdin ends.

const { setTimeout: sleep } = require('node:timers/promises');
const express = require('express');
const { Pool } = require('pg');
const { priceBasket } = require('./basket');

const database = { host: '127.0.0.1', port: process.argv[2], user: 'postgres', database: 'shop' };
const pool = new Pool({ ...database, max: 4 });
const rowsOf = async (sql, ...values) => (await pool.query(sql, values)).rows;
const app = express().use(express.json());

app.get('/products/:id', async (request, response) => {
  response.json(await rowsOf('select name, cents from products where id = $1', request.params.id));
});

// Fault: a query for each line, where one would do.
app.get('/cart/:id', async (request, response) => {
  const sql = 'select product from cart_items where cart = $1 and line = $2';
  const items = [];
  for (let line = 1; line <= 12; line++)
    items.push(...(await rowsOf(sql, request.params.id, line)));
  response.json(items);
});

// Faults: a big basket holds the event loop, and a product that is sold out is an error.
app.post('/checkout', async ({ body: { cart } }, response) => {
  const items = await rowsOf(
    `update products set stock = stock - 1
     where id in (select product from cart_items where cart = $1) returning cents`,
    cart,
  );
  const cents = priceBasket(items.map((item) => item.cents));
  await rowsOf('insert into orders (cart, cents) values ($1, $2)', cart, cents);
  response.json({ cents });
});

// Fault: it keeps its connection while it waits for a slow printer.
app.get('/sales', async (_request, response) => {
  const client = await pool.connect();
  try {
    const { rows } = await client.query('select sum(cents) from orders');
    await sleep(150);
    response.json(rows);
  } finally {
    client.release();
  }
});

app.use((error, _request, response, _next) => response.status(500).json({ error: error.message }));

const server = app.listen(0, '127.0.0.1', async () => {
  await Promise.all(Array.from({ length: 4 }, () => rowsOf('select 1')));
  console.log(`http://127.0.0.1:${server.address().port}`);
  await process.stdin.toArray();
  server.close(() => pool.end());
});
