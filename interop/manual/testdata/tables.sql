-- What the examples take for granted.
CREATE DATABASE shop;
CREATE TABLE shop.items AS SELECT * FROM VALUES (1, 'ink'), (2, 'pen') AS t(id, name);
CREATE TABLE shop.sales AS SELECT 1 AS id, 9.50 AS price, current_date() AS sold;
CREATE TABLE shop.orders AS SELECT 'ann' AS rep, '4111111111111111' AS card;
CREATE TABLE orders (id INT, day DATE, total DECIMAL(9,2)) PARTITIONED BY (day);
CREATE TABLE moved AS SELECT 1 AS id;
CREATE TABLE changes AS SELECT 2 AS id, DATE '2024-01-02' AS day, 1.00 AS total, false AS gone;
