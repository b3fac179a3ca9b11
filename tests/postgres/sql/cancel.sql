-- Each call starts with a cancel request pending. If it doesn't notice, the sequence moves on.
CREATE SEQUENCE unnoticed;
CREATE FUNCTION cancelled(value anyelement) RETURNS anyelement LANGUAGE sql
AS 'SELECT CASE WHEN pg_cancel_backend(pg_backend_pid()) THEN value END';
CREATE FUNCTION note(anyelement) RETURNS bigint LANGUAGE sql
AS $$ SELECT nextval(CASE WHEN $1 IS NOT NULL THEN 'unnoticed'::regclass END) $$;
CREATE TABLE runs (v bytea);
ALTER TABLE runs ALTER v SET STORAGE MAIN;
INSERT INTO runs VALUES (repeat('a', 600000)::bytea);

SELECT note(pglz_substr(b, cancelled(1), 2000000)) FROM big;
SELECT note(pglz_substr(t, cancelled(1000000), 1)) FROM big;
SELECT note(pglz_right(t, cancelled(1000000))) FROM big;
SELECT note(pglz_verify(cancelled(b))) FROM big;
SELECT note(pglz_right(v, cancelled(600000))) FROM runs;
SELECT note(pglz_compress(repeat('word ', 800000), cancelled('fast'::text)));
SELECT note(pglz_compress(repeat('word ', 800000), cancelled('best'::text)));
SELECT is_called FROM unnoticed;

-- A call that doesn't look for the request.
SELECT note(octet_length(cancelled(b))) FROM big;
SELECT is_called FROM unnoticed;
