CREATE OR REPLACE TEMP VIEW published_results AS
SELECT * EXCLUDE (id, version), if(units LIKE '%/s', result / accelerators, NULL) AS result_per_accelerator
FROM _published
QUALIFY row_number() OVER (PARTITION BY id ORDER BY version DESC, result DESC, hash(_published)) = 1;
