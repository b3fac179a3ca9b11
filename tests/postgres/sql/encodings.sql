\set tests `echo "$PGLZ_TESTS"`
CREATE DATABASE euc_jp TEMPLATE template0 ENCODING 'EUC_JP';
CREATE DATABASE euc_tw TEMPLATE template0 ENCODING 'EUC_TW';
CREATE DATABASE latin1 TEMPLATE template0 ENCODING 'LATIN1';
CREATE DATABASE sql_ascii TEMPLATE template0 ENCODING 'SQL_ASCII';
\set ECHO none

\c euc_jp
\i :tests/helpers.sql
CALL make_forms(convert_from('\x8eb1a4a28fb0a1', 'EUC_JP'));
SELECT getdatabaseencoding(), * FROM compare_slices();

\c euc_tw
\i :tests/helpers.sql
CALL make_forms(convert_from('\xc4a1c4a28ea2a1a1', 'EUC_TW'));
SELECT getdatabaseencoding(), * FROM compare_slices();

\c latin1
\i :tests/helpers.sql
CALL make_forms(convert_from('\xe9a9ff', 'LATIN1'));
SELECT getdatabaseencoding(), * FROM compare_slices();

\c sql_ascii
\i :tests/helpers.sql
CALL make_forms(convert_from('\xc3a9ff', 'SQL_ASCII'));
SELECT getdatabaseencoding(), * FROM compare_slices();
