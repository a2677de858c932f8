'use strict';

// An embedded PostgreSQL with the shop's tables. Prints its port, and stops when stdin ends.

const { PGlite } = require('@electric-sql/pglite');
const { PGLiteSocketServer } = require('@electric-sql/pglite-socket');

const SCHEMA = `
  create table products (id int primary key, name text, cents int, stock int check (stock >= 0));
  create table cart_items (cart int, line int, product int, primary key (cart, line));
  create table orders (id serial, cart int, cents int);

  -- Product 40 is sold out.
  insert into products
    select n, 'product ' || n, 199 + n * 137 % 2300, case n when 40 then 0 else 1000 end
    from generate_series(1, 40) n;
  -- Carts 1 to 9 have 12 items, cart 10 has 22, and cart 11 has product 40.
  insert into cart_items
    select cart, line, cart + line from generate_series(1, 10) cart, generate_series(1, 22) line
    where line <= 12 or cart = 10;
  insert into cart_items values (11, 1, 40);`;

async function main() {
  const db = await PGlite.create();
  await db.exec(SCHEMA);
  const server = new PGLiteSocketServer({ db, host: '127.0.0.1', port: 0, maxConnections: 8 });
  await server.start();
  console.log(server.getServerConn().split(':').pop());
  await process.stdin.toArray();
  process.exit();
}

main();
