-- Literals, string functions, patterns and JSON.
SELECT 'a\nb', "double", 'it''s', 'a' 'b', r'\n', '\u00e9', '\101', '\%', '\q', X'1F', '', 'a\0b', '\U0001F600'
SELECT s || p, concat(s, '-', n), concat(), concat_ws('|', s, p, n), concat_ws(p, 'a', 'b'), concat_ws(',', array(s, NULL), 'z'), 1 || 2 FROM texts
SELECT upper(s), ucase(p), lower(s), lcase(p), initcap(s), reverse(s), lower('ΟΔΟΣ'), upper('ǆﬁ') FROM texts
SELECT length(s), len(p), char_length(n), character_length(s), octet_length(s), length(binary(s)), ascii(s), chr(n + 64), char(n) FROM texts
SELECT substring(s, n), substr(s, n, 2), substring(s, -3, 2), substring(s, 0, 2), substring(s FROM 2 FOR n), substr(s, -20, 12), left(s, n), right(s, n), substr(binary(s), 2, 2) FROM texts
SELECT trim(s), ltrim(s), rtrim(s), btrim(s), btrim(s, 'Hd '), trim(BOTH 'Hd' FROM s), trim(LEADING ' 日' FROM s), trim(TRAILING p FROM s) FROM texts
SELECT lpad(s, n), rpad(s, n, '*'), lpad(s, 15, 'é-'), rpad(s, 15, p), lpad(n, 3, '0'), repeat(p, n), space(n) FROM texts
SELECT replace(s, p, '#'), replace(s, p), translate(s, 'lo語', '1'), instr(s, p), locate(p, s), locate(p, s, n), position(p IN s), position(p, s, 6) FROM texts
SELECT split_part(s, p, 1), split_part(s, ',', -1), split_part(s, ',', 9), substring_index(s, p, n), substring_index(s, ',', -2) FROM texts
SELECT split_part(s, ',', n) FROM texts
SELECT contains(s, p), startswith(s, 'He'), endswith(s, p), s < p, s = 'hello world', s >= '日' FROM texts
SELECT hex(s), hex(n), unhex(hex(s)), unhex('F'), unhex(s), md5(s), sha1(s), sha(p), sha2(s, 256), sha2(s, 0), string(binary(s)) FROM texts
SELECT s LIKE 'H%', s LIKE '%\\%\\_', s LIKE '___😀%', s NOT LIKE '%o%', s ILIKE '%été%', s LIKE concat('%', p, '%'), s LIKE '%!%%' ESCAPE '!', like(s, ''), ilike(s, 'hello%'), n LIKE '2%' FROM texts
SELECT s LIKE 'a\\b' FROM texts
SELECT s RLIKE '^[A-Z]', s REGEXP '\\s{2}', regexp_like(s, '(?i)hello'), rlike(s, 'd$'), regexp(s, p), s NOT RLIKE '\\w+,' FROM texts
SELECT regexp_extract(s, '(\\w+) (\\w+)', 2), regexp_extract(s, '([a-z])'), regexp_extract(s, '(x)?l', 1), regexp_extract_all(s, '[a-z]+', 0), regexp_count(s, 'l|,') FROM texts
SELECT regexp_replace(s, '(l+)', '[$1]'), regexp_replace(s, '\\s+', ''), regexp_replace(s, '[^a-z]', '\\$'), regexp_replace(s, '^', '>') FROM texts
SELECT split(s, ','), split(s, ',', 2), split(s, '\\s+'), split(s, '[,o]'), split(digits, ''), split(s, ',')[0] FROM texts
SELECT regexp_extract(s, 'l', 1) FROM texts
SELECT s RLIKE '(' FROM texts
SELECT s FROM texts ORDER BY s
SELECT get_json_object(j, '$.a'), get_json_object(j, '$.a.b[1]'), get_json_object(j, '$.a.b[2]'), get_json_object(j, '$.Name'), get_json_object(j, '$.name'), get_json_object(j, '$.n'), get_json_object(j, '$.t'), get_json_object(j, '$[0].a'), get_json_object(j, '$'), get_json_object(j, "$['a']"), get_json_object(j, 'a') FROM docs
SELECT json_object_keys(j), json_array_length(j) FROM docs
SELECT to_json(st), to_json(a), to_json(m), to_json(struct(sa, n)) FROM nested
SELECT to_json(struct(*)) FROM times
SELECT to_json(struct(*)) FROM nums
SELECT to_json(struct(s, binary(p) AS b)) FROM texts
SELECT upper(array(1))
SELECT format_string('%s|%6s|%-3s|%d|%05d|%4d|100%%', s, p, n, n, n, id), printf('%s', n > 0), format_string(NULL) FROM texts
SELECT format_string('%s %s', s) FROM texts
SELECT from_json(j, 'a STRING, Name STRING, name2 INT, n INT, t BOOLEAN'), from_json(j, 'map<string, string>') FROM docs WHERE id <> 2
SELECT from_json(j, 'a STRUCT<b: ARRAY<STRING>>'), from_json(j, 'struct<name: string>') FROM docs WHERE id = 1
SELECT from_json('["NL", null, 7]', 'array<string>'), from_json('', 'a INT'), from_json('null', 'a INT'), from_json('x', 'array<int>'), from_json('[{"a": 1}, null]', 'ARRAY<STRUCT<a: BIGINT>>')
SELECT from_json('{"d": "2024-01-02", "t": "2024-01-02T03:04:05+01:00", "m": 1.005, "f": 0.1, "x": 2}', 'd DATE, t TIMESTAMP, m DECIMAL(5,2), f FLOAT, x DOUBLE')
SELECT from_json('1', 'int')
SELECT get_json_object(id, '$') FROM docs
SELECT like(s, '%', p) FROM texts
