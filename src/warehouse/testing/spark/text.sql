-- The less common functions of strings and regular expressions.
SELECT overlay(s PLACING p FROM n), overlay(s PLACING '__' FROM 2 FOR n), overlay(s, p, 3, 0), overlay(binary(s) PLACING X'00' FROM n), elt(id % 2 + 1, s, n), find_in_set(p, s), find_in_set('c%_', s), find_in_set('', s), levenshtein(s, 'Hello 語'), levenshtein(s, p, n), soundex(s), quote(s), luhn_check(digits), trim(p FROM s) FROM texts
SELECT elt(n, 'a', 'b') FROM texts
SELECT mask(s), mask(s, 'U', NULL, '#', '語'), mask('Ǆǅª٣²😀', 'U', 'l', 'd', 'o'), mask(NULL) FROM texts
SELECT mask('a', 'xx')
SELECT soundex(v), luhn_check(v) FROM VALUES ('Robert'), ('Ashcraft'), ('Tymczak'), ('Pfister'), ('a'), ('1abc'), ('b-b'), ('79927398713'), ('79927398714'), ('0') AS t(v)
SELECT decode(n, 3, 'three', 0, 'zero', NULL, 'none', 'other'), decode(p, 'o', 1), decode(n, 1, 1.5, 2) FROM texts
SELECT lpad(binary(p), abs(n)), rpad(binary(p), 5, X'0102'), lpad(binary(p), 1, X'00'), lpad(binary(p), 3, 'x'), trim(binary(s)) FROM texts
SELECT str_to_map('a:1,b:2:3,c,:'), str_to_map(s, ' +', 'o'), str_to_map('a=1;b=2', ';', '=') FROM texts WHERE id IN (1, 2, 4, 6)
SELECT str_to_map('a:1,a:2')
SELECT regexp_substr(s, '[a-z]+'), regexp_substr(s, 'x*'), regexp_instr(s, '[oテ]'), regexp_instr(s, 'x*'), regexp_instr(s, '(l)(o)', 2), regexp_replace(s, '[a-z語]', '_', 3), regexp_replace(s, '^', '>', 40), regexp_replace(s, '(?<c>o)', '<$' || '{c}>') FROM texts
SELECT regexp_replace(s, 'a', 'b', 0) FROM texts
SELECT regexp_extract(s, r'(?<=Hello )(\w+)'), regexp_replace(s, r'(.)\1', '$1'), s RLIKE r'^(?!Hello).*\S$', split(s, '(?=[A-Z,])'), regexp_count(s, r'\w++'), regexp_extract_all(s, '[a-z&&[^aeiou]]+', 0), regexp_replace(s, r'(?<!\s)\W', '?'), s RLIKE 'h(?i)ELLO|(?i:WORLD)', s RLIKE '(?x) H e l', regexp_replace(s, r'\p{Alpha}\p{Lower}|\p{Punct}', '_'), regexp_replace(s, r'\p{L}', '_'), regexp_replace(s, r'\h|\R', '_'), s RLIKE '(?iu)été', s RLIKE '(?i)STRAßE', regexp_replace(s, r'\p{IsAlphabetic}', '_'), regexp_replace(s, '[:,]', '_') FROM texts
SELECT v RLIKE 'a$', regexp_replace(v, '$', '!'), regexp_replace(v, '(?m)^', '>'), regexp_replace(v, '(?m)$', '<'), regexp_replace(v, r'\s+$', ''), regexp_replace(v, r'a\Z', 'b'), regexp_replace(v, '(?=.).', '_') FROM VALUES ('a\n'), ('a\r\n'), ('a\r\nb\rc\n\n'), ('a'), (''), ('a\u2028'), ('a\u000Bb\n') AS t(v)
SELECT 'été' RLIKE '(?i)ÉTÉ', 'k' RLIKE '(?i)\u212A'
SELECT s RLIKE '(' FROM texts
