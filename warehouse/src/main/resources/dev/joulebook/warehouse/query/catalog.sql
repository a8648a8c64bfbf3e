-- The catalog as it is now. To see later commits, run this file again.
SET VARIABLE _catalog = (SELECT content FROM read_text('warehouse.json'));

SET VARIABLE _file_lists = coalesce(getvariable('_catalog') ->> '$.file_lists[*]', []);

-- Each file list changes what those before it say, and the catalog's own changes come last.
CREATE OR REPLACE TEMP TABLE _catalog_files AS
WITH lists AS (
  SELECT content, list_position(getvariable('_file_lists'), 'catalog/' || parse_filename(filename)) AS place
  FROM read_text(list_append(getvariable('_file_lists'), 'warehouse.json'))
  WHERE parse_filename(filename) <> 'warehouse.json'
  UNION ALL SELECT getvariable('_catalog'), len(getvariable('_file_lists')) + 1),
changes AS (
  SELECT unnest(content ->> '$.files[*].path') AS path, true AS listed, place FROM lists
  UNION ALL SELECT unnest(content ->> '$.removed[*]'), false, place FROM lists)
SELECT path FROM changes
WHERE CASE WHEN (SELECT count(content) FROM lists) = len(getvariable('_file_lists')) + 1 THEN true
  ELSE error('the catalog changed meanwhile, or is incomplete; run views.sql again in the warehouse''s folder') END
GROUP BY path HAVING arg_max(listed, place);

CREATE OR REPLACE TEMP MACRO _files_in(folder) AS
(SELECT list(path ORDER BY path) FROM _catalog_files WHERE starts_with(path, folder));

CREATE OR REPLACE TEMP VIEW _set_aside_hours AS
SELECT host, make_timestamp_ns(hour) AS hour, cause
FROM (SELECT unnest(from_json(getvariable('_catalog') -> 'set_aside_hours',
  '[{"host": "VARCHAR", "hour": "BIGINT", "cause": "VARCHAR"}]'), recursive := true));

CREATE OR REPLACE TEMP VIEW _set_aside_files AS
SELECT unnest(from_json(getvariable('_catalog') -> 'set_aside_files', '[{"path": "VARCHAR", "first_service": "VARCHAR",
  "last_service": "VARCHAR", "earliest": "BIGINT", "latest": "BIGINT", "cause": "VARCHAR"}]'), recursive := true);
