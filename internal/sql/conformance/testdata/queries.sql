-- Names
SELECT * FROM emp
SELECT e.*, d.title FROM emp e JOIN dept d ON e.dept = d.dept
SELECT EMP.ID, Name, (id), -id, id + 1, emp.pay * 2, CAST(id AS STRING), string(id), CAST(id + 1 AS BIGINT) FROM emp
SELECT id, id FROM (SELECT id, id FROM emp) t ORDER BY id
SELECT a, b FROM (SELECT id, name FROM emp) t(a, b)
SELECT id + 1 AS id, id AS was, was * 2 FROM emp
SELECT p.name, p.home.city, people.p.home.zip + 1, p['name'], p.home, CAST(p.name AS STRING), upper(p.name) FROM people
SELECT p.* FROM people
SELECT * EXCEPT (pay, emp.hired) FROM emp
SELECT struct(*), (dept, 1), string(dept + 1), count(*) OVER () FROM dept
TABLE dept
VALUES (1, 'a'), (2.5, NULL)
SELECT 1.0, 1e3, 1.5F, -1L, 0.00000001, 'x', true, NULL, X'61', DATE '2024-1-2', TIMESTAMP '2024-01-02 03:04:05.60', TIMESTAMP_NTZ '2024-01-02', INTERVAL 1 DAY, INTERVAL '1-2' YEAR TO MONTH, INTERVAL 1 HOUR 5 SECONDS
SELECT n > 0 AND n < 3 AND n <> 2 OR n IS NULL, NOT n = 1, n BETWEEN 1 AND 2, n NOT IN (1, 2), n IS NOT NULL, n <=> NULL, (n > 0) IS TRUE, n IS DISTINCT FROM 1, ~n, +n FROM ints
SELECT CASE n WHEN 1 THEN 'one' WHEN 2 THEN 'two' END, CASE WHEN n > 0 THEN n ELSE 0.5 END, CASE WHEN n = 0 THEN NULL ELSE 6 / n END FROM ints
SELECT nope FROM emp
SELECT nope
SELECT dept FROM emp, dept
SELECT x.* FROM emp
SELECT * FROM nowhere
SELECT p.age FROM people
SELECT id.x FROM emp
SELECT nofunction(1)
SELECT upper()
SELECT * FROM (SELECT 1, 2) t(a)
SELECT * FROM VALUES (1), (1, 2)
SELECT * FROM VALUES (1), ('a')
SELECT * FROM emp WHERE id
SELECT 1 AS a, 2 AS a, a + 1
-- Joins
SELECT id, title FROM emp LEFT JOIN dept ON emp.dept = dept.dept AND title <> 'ops'
SELECT id, title FROM emp RIGHT JOIN dept ON emp.dept <=> dept.dept
SELECT id, title FROM emp FULL JOIN dept ON emp.dept < dept.dept
SELECT * FROM emp JOIN dept USING (dept)
SELECT *, e.dept, d.dept FROM emp e FULL JOIN dept d USING (dept)
SELECT * FROM emp RIGHT JOIN dept USING (dept)
SELECT dept.*, emp.* FROM emp LEFT JOIN dept USING (dept)
SELECT * FROM emp NATURAL JOIN dept
SELECT dept, count(*) FROM emp FULL JOIN dept USING (dept) FULL JOIN (SELECT 40 AS dept) x USING (dept) GROUP BY dept
SELECT * FROM dept LEFT SEMI JOIN emp USING (dept)
SELECT * FROM dept ANTI JOIN emp ON emp.dept = dept.dept
SELECT count(*) FROM emp a, emp b CROSS JOIN dept WHERE a.id < b.id
SELECT a.id, b.id, title FROM emp a LEFT JOIN (emp b JOIN dept USING (dept)) ON a.id = b.id + 1
SELECT id, total FROM emp e, LATERAL (SELECT sum(pay) AS total FROM emp WHERE dept = e.dept)
SELECT id, title FROM emp e LEFT JOIN LATERAL (SELECT title FROM dept d WHERE d.dept = e.dept) ON true
SELECT * FROM emp JOIN dept USING (id)
SELECT * FROM emp JOIN dept ON 1
SELECT n, s FROM ints JOIN VALUES ('1'), ('03') t(s) ON n = s
-- Subqueries
SELECT id, (SELECT max(pay) FROM emp), (SELECT count(*) FROM emp i WHERE i.dept = o.dept) FROM emp o
SELECT id FROM emp o WHERE pay > (SELECT avg(pay) FROM emp WHERE dept = o.dept)
SELECT title, EXISTS (SELECT 1 FROM emp WHERE emp.dept = d.dept) AS staffed FROM dept d
SELECT title FROM dept d WHERE NOT EXISTS (SELECT * FROM emp WHERE emp.dept = d.dept)
SELECT title FROM dept WHERE dept IN (SELECT dept FROM emp)
SELECT title FROM dept WHERE dept NOT IN (SELECT dept FROM emp)
SELECT title FROM dept WHERE dept NOT IN (SELECT dept FROM emp WHERE dept IS NOT NULL)
SELECT title FROM dept WHERE dept NOT IN (SELECT dept FROM emp WHERE false)
SELECT id FROM emp WHERE (dept, pay) IN (SELECT dept, max(pay) FROM emp GROUP BY dept)
SELECT id FROM emp WHERE (dept, pay) NOT IN (SELECT * FROM VALUES (10, 900), (NULL, 1200.5))
SELECT id FROM emp WHERE (dept, id) IN ((10, 1), (20, 4))
SELECT id FROM emp WHERE id IN (SELECT s FROM VALUES ('1') t(s))
SELECT id, pay / (SELECT sum(pay) FROM emp) AS share, upper((SELECT max(title) FROM dept)) AS u FROM emp
SELECT dept, count(*) FROM emp GROUP BY dept HAVING count(*) >= (SELECT count(*) / 2 FROM dept)
SELECT dept, (SELECT max(title) FROM dept) AS title, sum(pay) FROM emp GROUP BY dept
SELECT (SELECT id FROM emp)
SELECT (SELECT id, name FROM emp)
SELECT (SELECT id FROM emp WHERE false)
SELECT 1 IN (SELECT 1, 2)
-- CTEs and sets
WITH a AS (SELECT id FROM emp), b(n) AS (SELECT id * 2 FROM a) SELECT * FROM a JOIN b ON id = n
WITH emp AS (SELECT id FROM emp WHERE id < 3) SELECT * FROM (WITH emp AS (SELECT id + 10 AS id FROM emp) SELECT * FROM emp) UNION ALL SELECT * FROM emp
WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a
SELECT dept FROM emp UNION SELECT dept FROM dept ORDER BY dept DESC
SELECT id, name FROM emp UNION ALL SELECT 1.5, NULL UNION ALL SELECT 2D, 'x' ORDER BY 1, 2 LIMIT 4
SELECT dept FROM emp INTERSECT SELECT dept FROM dept
SELECT dept FROM emp INTERSECT ALL SELECT dept FROM emp WHERE id <> 1
SELECT dept FROM emp EXCEPT ALL SELECT dept FROM dept
SELECT dept FROM dept EXCEPT SELECT 10 EXCEPT SELECT 20
SELECT 1 UNION SELECT 1 UNION ALL SELECT 1 INTERSECT SELECT 1
(SELECT id FROM emp ORDER BY id DESC LIMIT 2) UNION ALL (SELECT id FROM emp ORDER BY id LIMIT 1)
SELECT 1 AS v UNION ALL SELECT '2'
SELECT named_struct('a', 1, 'b', 2) AS s UNION ALL SELECT named_struct('a', 3L, 'b', NULL)
SELECT 1 UNION SELECT 1, 2
SELECT 1 UNION SELECT DATE '2024-01-01'
SELECT m FROM maps UNION SELECT m FROM maps
-- Order and limits
SELECT name FROM emp ORDER BY pay DESC, id
SELECT -id AS id FROM emp ORDER BY id
SELECT -id AS id FROM emp ORDER BY emp.id
SELECT id AS k FROM emp ORDER BY k % 2, dept NULLS LAST, 1 DESC
SELECT dept, name FROM emp ORDER BY ALL DESC
SELECT id FROM emp ORDER BY 'x', id LIMIT 1 + 1 OFFSET 2
SELECT id FROM emp ORDER BY id OFFSET 4
SELECT id FROM (SELECT id FROM emp ORDER BY id LIMIT 3) ORDER BY id DESC LIMIT ALL
SELECT concat_ws(',', collect_list(id)) AS ids FROM (SELECT id FROM emp ORDER BY id DESC)
SELECT DISTINCT dept FROM emp ORDER BY -dept
SELECT DISTINCT dept, pay FROM emp e ORDER BY dept + 1, e.pay
SELECT DISTINCT dept FROM emp ORDER BY id
SELECT a FROM lists ORDER BY a
SELECT id FROM people ORDER BY p DESC
SELECT x FROM doubles ORDER BY x DESC
SELECT s FROM words ORDER BY s
SELECT id FROM emp ORDER BY 2
SELECT id FROM emp LIMIT -1
SELECT id FROM emp LIMIT 'a'
SELECT m FROM maps ORDER BY m
SELECT * FROM range(3)
SELECT r.x FROM range(10, 0, -4, 2) r(x)
SELECT count(*) FROM range(5, 5)
-- Grouping
SELECT dept, count(*), count(pay), count(DISTINCT pay), count(name, pay), sum(pay), avg(pay), min(name), max(hired) FROM emp GROUP BY dept
SELECT count(*), sum(id), avg(id), avg(pay), max(name), count(1), count(NULL) FROM emp WHERE false
SELECT dept, count(*) FROM emp WHERE false GROUP BY dept
SELECT id % 2 AS odd, (id % 2) * 10, sum(id) + 1 FROM emp GROUP BY id % 2
SELECT year(hired) AS y, count(*) AS n FROM emp GROUP BY y HAVING n > 0 AND y > 2019 ORDER BY 1
SELECT 'all' AS k, 7, count(*) FROM emp GROUP BY 1, 2
SELECT dept, upper(name), count(*) FROM emp GROUP BY ALL
SELECT dept FROM emp GROUP BY dept ORDER BY sum(pay) DESC
SELECT dept, sum(pay) AS pay FROM emp GROUP BY dept HAVING sum(pay) > 1000 ORDER BY pay
SELECT dept, sum(pay) AS pay FROM emp GROUP BY dept HAVING pay > 1000
SELECT dept, sum(pay) AS total FROM emp GROUP BY dept ORDER BY sum(id) DESC, total
SELECT dept + 1 AS dept FROM emp GROUP BY dept HAVING dept > 10
SELECT 1 FROM emp HAVING count(*) > 1
SELECT sum(pay) AS total, total * 2 AS twice FROM emp
SELECT p.home.city, count(*) FROM people GROUP BY p.home
SELECT a, count(*) FROM lists GROUP BY a
SELECT x, count(*) FROM VALUES (0D), (-0D), (double('nan')), (double('nan')) t(x) GROUP BY x
SELECT dept, pay, count(*), grouping(dept), grouping_id() FROM emp GROUP BY CUBE (dept, pay)
SELECT id % 2, dept, sum(id), grouping(id % 2), grouping_id(id % 2, dept) FROM emp GROUP BY ROLLUP (id % 2, dept) HAVING grouping(dept) = 1
SELECT dept, name, sum(dept) FROM emp GROUP BY GROUPING SETS ((dept), (name), (), (dept))
SELECT dept, count(*) FROM emp WHERE false GROUP BY ROLLUP (dept)
SELECT name, count(*) FROM emp GROUP BY dept
SELECT name, count(*) FROM emp
SELECT count(*) FROM emp GROUP BY 1
SELECT id FROM emp GROUP BY 3
SELECT 1 FROM emp GROUP BY sum(id)
SELECT sum(count(*)) FROM emp
SELECT id FROM emp WHERE sum(id) > 1
SELECT grouping(dept) FROM emp GROUP BY dept
-- Windows
SELECT id, row_number() OVER (PARTITION BY dept ORDER BY id DESC), sum(pay) OVER (PARTITION BY dept), avg(pay) OVER (ORDER BY pay), count(*) OVER () FROM emp
SELECT id, rank() OVER w AS a, dense_rank() OVER w AS b, percent_rank() OVER w AS c, cume_dist() OVER w, ntile(3) OVER (ORDER BY id), nth_value(name, 2) OVER (ORDER BY id) FROM emp WINDOW w AS (ORDER BY pay)
SELECT id, rank() OVER (ORDER BY pay), dense_rank() OVER (ORDER BY pay), percent_rank() OVER (ORDER BY pay) FROM emp
SELECT id, lag(pay) OVER (ORDER BY id), lead(pay, 2, 0) OVER (ORDER BY id), lag(name, 1, 'none') IGNORE NULLS OVER (ORDER BY id) AS a, lag(id, -1) OVER (ORDER BY id) AS b FROM emp
SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING), max(id) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING), count(*) OVER (ORDER BY dept RANGE BETWEEN 10 PRECEDING AND CURRENT ROW) FROM emp
SELECT id, count(*) OVER (ORDER BY hired RANGE BETWEEN 40 PRECEDING AND CURRENT ROW) AS a, count(*) OVER (ORDER BY hired DESC RANGE BETWEEN CURRENT ROW AND INTERVAL 2 YEARS FOLLOWING) AS b, sum(id) OVER (ORDER BY pay RANGE BETWEEN 301 PRECEDING AND 0 FOLLOWING) AS c FROM emp
SELECT ts, count(*) OVER (ORDER BY ts RANGE BETWEEN INTERVAL 1 HOUR PRECEDING AND CURRENT ROW) AS n FROM moments
SELECT id, first(name) OVER (ORDER BY id DESC), last(name) OVER (ORDER BY id), last_value(name) IGNORE NULLS OVER (ORDER BY id) AS a, collect_list(name) OVER (ORDER BY id) AS b, sort_array(collect_set(dept) OVER (ORDER BY id)) AS c FROM emp
SELECT dept, sum(pay) / sum(sum(pay)) OVER () AS share, rank() OVER (ORDER BY count(*), dept) AS r FROM emp GROUP BY dept HAVING dept IS NOT NULL
SELECT DISTINCT dept, max(pay) OVER (PARTITION BY dept) AS top FROM emp
SELECT row_number() OVER () FROM emp
SELECT row_number() FROM emp
SELECT count(DISTINCT id) OVER () FROM emp
SELECT grouping(id) OVER () FROM emp
SELECT upper(name) OVER () FROM emp
SELECT sum(id) OVER w FROM emp
SELECT id FROM emp WHERE rank() OVER (ORDER BY id) = 1
-- Generators
SELECT id, explode(a) FROM lists
SELECT id, explode_outer(a) AS v FROM lists WHERE id > 1
SELECT id, posexplode(a) FROM lists
SELECT id, posexplode_outer(m) FROM maps
SELECT id, k, t.v FROM maps LATERAL VIEW OUTER explode(m) t AS k, v
SELECT id, sum(x * y) FROM lists LATERAL VIEW explode(a) l AS x LATERAL VIEW explode(a) r AS y GROUP BY id
SELECT id, col FROM lists, LATERAL explode(a)
SELECT * FROM explode(array(array(1, 2), array(3)))
SELECT id, inline_outer(array(p)) FROM people
SELECT 1 + explode(a) FROM lists
SELECT sum(a * b) ab, sum(a * b * c) abc, avg(a * b) mean, sum(c * (a * d)) cad, sum(d * d) dd, sum(a / 2) half, sum(a * d * 2 * 2 * 2) eight FROM (SELECT CAST(a AS DECIMAL(15,2)) a, CAST(b AS DECIMAL(15,2)) b, CAST(c AS DECIMAL(4,1)) c, CAST(d AS DECIMAL(10,0)) d FROM VALUES ('9999999999999.99', '9999999999999.99', '999.9', '9999999999'), ('-9999999999999.99', '0.01', '-999.9', '-9999999999'), ('1.25', NULL, '0.1', '3') t(a, b, c, d))
SELECT a * b * c abc, a * d * d a2d, d * d * 1.5 dd, a * b / 4 quarter, CAST(a * b * c AS STRING) text FROM (SELECT CAST(a AS DECIMAL(15,2)) a, CAST(b AS DECIMAL(15,2)) b, CAST(c AS DECIMAL(4,1)) c, CAST(d AS DECIMAL(10,0)) d FROM VALUES ('9999999999999.99', '9999999999999.99', '999.9', '9999999999'), ('-9999999999999.99', '0.01', '-999.9', '-9999999999'), ('1.25', NULL, '0.1', '3') t(a, b, c, d)) WHERE a < 2 GROUP BY a * b, a, c, d
SELECT sum(a * b * (a + 1)) aba FROM (SELECT CAST(a AS DECIMAL(15,2)) a, CAST(b AS DECIMAL(15,2)) b, CAST(c AS DECIMAL(4,1)) c, CAST(d AS DECIMAL(10,0)) d FROM VALUES ('9999999999999.99', '9999999999999.99', '999.9', '9999999999'), ('-9999999999999.99', '0.01', '-999.9', '-9999999999'), ('1.25', NULL, '0.1', '3') t(a, b, c, d))
SELECT try_sum(a * b) ab, try_multiply(max(a) * max(b), max(a)) aba FROM (SELECT CAST(a AS DECIMAL(15,2)) a, CAST(b AS DECIMAL(15,2)) b, CAST(c AS DECIMAL(4,1)) c, CAST(d AS DECIMAL(10,0)) d FROM VALUES ('9999999999999.99', '9999999999999.99', '999.9', '9999999999'), ('-9999999999999.99', '0.01', '-999.9', '-9999999999'), ('1.25', NULL, '0.1', '3') t(a, b, c, d))
SELECT 1 AS one, dept, count(*) n, count_if(id = 1) firsts, var_samp(id) spread, grouping(dept) g FROM emp GROUP BY ROLLUP (one, dept)
SELECT 2 AS two, 0 AS zero, id = 2 AS second, avg(id) mean, count(*) n FROM emp GROUP BY CUBE (two, zero, second)
SELECT DISTINCT 5 AS five, 2147483647 AS most, dept FROM emp ORDER BY five, dept
SELECT x, x + 200 AS y, -x AS z FROM (SELECT 100 AS x UNION ALL SELECT 1Y UNION ALL SELECT NULL)
SELECT x + 1 AS y FROM VALUES (2147483647), (0) t(x)
SELECT x, x = 127Y a, x < 1Y b, x IN (0Y, 127Y, NULL) c, x >= 300 d, 0 = x e FROM VALUES (-128Y), (0Y), (127Y), (NULL) t(x)
SELECT x, x = 9223372036854775807 a, x <= 2147483648 b, x IN (1, 4294967297, -1) c, 1L IN (1, x) d FROM VALUES (1L), (4294967297L), (9223372036854775807L) t(x)
