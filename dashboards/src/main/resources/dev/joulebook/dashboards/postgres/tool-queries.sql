-- Each block answers a tool's query. The first block whose marks all fit is taken.
-- A mark follows "--? ", in lower case with single spaces; after "^" it is the whole query.
-- {{PATTERN||OTHERWISE}} stands for what the pattern's group finds in the tool's query.

-- Grafana's settings page and query editor.
--? current_setting('server_version_num')
--? as version
SELECT 1500 AS version

--? pg_extension
--? timescaledb
SELECT '' AS extversion WHERE false

--? information_schema.columns
--? parse_ident(
SELECT column_name AS "column", lower(data_type) AS "type" FROM information_schema.columns
WHERE table_schema = 'public' AND table_name = ({{parse_ident\(('(?:[^']|'')*+')||''}}).replace('"', '').split('.')[-1]
ORDER BY ordinal_position

--? information_schema.tables
--? quote_ident(
SELECT table_name AS "table" FROM information_schema.tables WHERE table_schema = 'public' ORDER BY 1

-- DuckDB's own answer would list the internal views too.
--? ^show tables
SELECT table_name AS name FROM information_schema.tables WHERE table_schema = 'public' ORDER BY 1

-- SQLAlchemy and others read the server's version from this text.
--? ^select pg_catalog.version()
SELECT 'PostgreSQL 15.0 (Joulebook, on DuckDB ' || version() || ')' AS version

--? ^select version()
SELECT 'PostgreSQL 15.0 (Joulebook, on DuckDB ' || version() || ')' AS version

-- psql: \d, \dt and \dv. To its users the views are the tables.
--? pg_catalog.pg_get_userbyid(c.relowner) as "owner"
SELECT table_schema AS "Schema", table_name AS "Name", 'view' AS "Type", 'joulebook' AS "Owner"
FROM information_schema.tables
WHERE table_schema = 'public' AND regexp_matches(table_name, {{c\.relname OPERATOR\S+ (E?'[^']*')||''}})
  AND regexp_matches({{c\.relkind IN \(('\w')||'r'}}, '[rv]')
ORDER BY 2

-- psql: \l and \dn.
--? pg_catalog.pg_get_userbyid(d.datdba) as "owner"
SELECT 'joulebook' AS "Name", 'joulebook' AS "Owner", 'UTF8' AS "Encoding"

--? pg_catalog.pg_get_userbyid(n.nspowner) as "owner"
SELECT 'public' AS "Name", 'joulebook' AS "Owner"

-- psql: \d NAME takes four steps. A view's own number changes when it is refreshed, so its rank stands in.
--? select c.oid, n.nspname, c.relname from pg_catalog.pg_class c
SELECT row_number() OVER (ORDER BY table_name) AS oid, table_schema AS nspname, table_name AS relname
FROM information_schema.tables WHERE table_schema = 'public'
QUALIFY regexp_matches(table_name, {{c\.relname OPERATOR\S+ (E?'[^']*')||''}})
ORDER BY 1

--? select c.relchecks, c.relkind
SELECT 0, 'v', false, false, false, false, false, false, false, '', 0, '', 'p', 'n', NULL::TEXT

--? select a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod), (select
SELECT column_name, lower(data_type), NULL::TEXT, false, NULL::TEXT, '', '', 'p', NULL::TEXT
FROM information_schema.columns WHERE table_schema = 'public'
QUALIFY dense_rank() OVER (ORDER BY table_name) = {{a\.attrelid = '(\d+)'||0}}
ORDER BY ordinal_position

--? select pg_catalog.pg_get_viewdef(
SELECT '' WHERE false

-- JDBC's DatabaseMetaData: getSchemas, getTables and getColumns.
--? select nspname as
--? table_schem
SELECT 'public' AS "TABLE_SCHEM", 'joulebook' AS "TABLE_CATALOG"
WHERE 'public' LIKE {{nspname LIKE (E?'[^']*')||'%'}} ESCAPE '\'

--? self_referencing_col_name
--? pg_catalog.pg_class c
SELECT 'joulebook' AS "TABLE_CAT", table_schema AS "TABLE_SCHEM", table_name AS "TABLE_NAME", 'VIEW' AS "TABLE_TYPE",
  NULL::TEXT AS "REMARKS", '' AS "TYPE_CAT", '' AS "TYPE_SCHEM", '' AS "TYPE_NAME",
  '' AS "SELF_REFERENCING_COL_NAME", '' AS "REF_GENERATION"
FROM information_schema.tables
WHERE table_schema = 'public' AND table_schema LIKE {{n\.nspname LIKE (E?'[^']*')||'%'}} ESCAPE '\'
  AND table_name LIKE {{c\.relname LIKE (E?'[^']*')||'%'}} ESCAPE '\'
  AND ({{AND \((false)\b||true}} OR {{c\.relkind = ('v') AND n\.nspname <>||NULL}} IS NOT NULL)
ORDER BY 3

--? pg_catalog.pg_get_expr(def.adbin, def.adrelid) as adsrc
SELECT 'joulebook' AS current_database, table_schema AS nspname, table_name AS relname, column_name AS attname,
  coalesce(MAP {'BOOLEAN': 16, 'BIGINT': 20, 'INTEGER': 23, 'DOUBLE': 701, 'DATE': 1082, 'TIMESTAMP': 1114,
    'TIMESTAMP WITH TIME ZONE': 1184, 'HUGEINT': 1700, 'VARCHAR': 25}[data_type], 114) AS atttypid,
  false AS attnotnull, -1 AS atttypmod, -1 AS attlen, -1 AS typtypmod, ordinal_position AS attnum,
  NULL::TEXT AS attidentity, NULL::TEXT AS attgenerated, NULL::TEXT AS adsrc, NULL::TEXT AS description,
  0 AS typbasetype, 'b' AS typtype
FROM information_schema.columns
WHERE table_schema = 'public' AND table_schema LIKE {{n\.nspname LIKE (E?'[^']*')||'%'}} ESCAPE '\'
  AND table_name LIKE {{c\.relname LIKE (E?'[^']*')||'%'}} ESCAPE '\'
  AND column_name LIKE {{attname LIKE (E?'[^']*')||'%'}} ESCAPE '\'
ORDER BY relname, attnum

--? select datname as
--? table_cat
SELECT 'joulebook' AS "TABLE_CAT"

--? from pg_catalog.pg_get_keywords()
SELECT 'asof,pivot,qualify,unpivot'

--? from pg_catalog.pg_settings where name='max_index_keys'
SELECT 32 AS setting

--? from pg_catalog.pg_settings where name='default_transaction_isolation'
SELECT 'read committed' AS setting

-- Views have no indexes, primary keys or foreign keys.
--? as "index_name"
--? pg_catalog.pg_index
FROM (VALUES ('', '', '', true, '', '', 0, 0, '', '', 0, 0, '')) AS nothing_found ("TABLE_CAT", "TABLE_SCHEM", "TABLE_NAME",
  "NON_UNIQUE", "INDEX_QUALIFIER", "INDEX_NAME", "TYPE", "ORDINAL_POSITION", "COLUMN_NAME", "ASC_OR_DESC",
  "CARDINALITY", "PAGES", "FILTER_CONDITION")
WHERE false

--? information_schema._pg_expandarray(
FROM (VALUES ('', '', '', '', 0, '')) AS nothing_found ("TABLE_CAT", "TABLE_SCHEM", "TABLE_NAME", "COLUMN_NAME", "KEY_SEQ", "PK_NAME")
WHERE false

--? pktable_cat
--? pg_catalog.pg_constraint
FROM (VALUES ('', '', '', '', '', '', '', '', 0, 0, 0, '', '', 0)) AS nothing_found ("PKTABLE_CAT", "PKTABLE_SCHEM", "PKTABLE_NAME",
  "PKCOLUMN_NAME", "FKTABLE_CAT", "FKTABLE_SCHEM", "FKTABLE_NAME", "FKCOLUMN_NAME", "KEY_SEQ", "UPDATE_RULE",
  "DELETE_RULE", "FK_NAME", "PK_NAME", "DEFERRABILITY")
WHERE false

-- SQLAlchemy, under pandas too: as it connects through psycopg 3, it looks for the type hstore.
--? typarray as array_oid
--? from pg_type t
SELECT '' AS name, 0 AS oid, 0 AS array_oid, '' AS regtype, ',' AS delimiter WHERE false

-- SQLAlchemy: the names of views, or of tables.
--? select pg_catalog.pg_class.relname from pg_catalog.pg_class join
--? pg_catalog.pg_class.relpersistence !=
SELECT table_name AS relname FROM information_schema.tables
WHERE table_schema = 'public' AND {{relkind = ANY \(ARRAY\[[^\]]*('v')||NULL}} IS NOT NULL ORDER BY 1

-- SQLAlchemy: the first of the many queries with which it reflects a table.
--? as identity_options
--? from pg_catalog.pg_class left outer join pg_catalog.pg_attribute
SELECT error('tables cannot be reflected here; ask with a query, such as SELECT * FROM runs')
