-- Hashes, bits, encodings and URLs.
SELECT hash(t), hash(s, i), hash(l), hash(m), hash(w), hash(f), hash(d), hash(b), xxhash64(t, s, i), xxhash64(l), xxhash64(m, w), xxhash64(f, d, b), hash(NULL) FROM nums
SELECT hash(m), hash(d), hash(float(d)), xxhash64(m), xxhash64(d), xxhash64(float(d)), hash(CAST(128 AS DECIMAL(20,0))), hash(CAST(-128 AS DECIMAL(20,0))), hash(CAST(0 AS DECIMAL(20,2))) FROM edges
SELECT hash(s), xxhash64(s), xxhash64(repeat(s, 9)), hash(binary(s), p), crc32(s), sha2(s, 224), sha2(s, 0), sha2(s, 384), sha2(s, 512), sha2(s, n) FROM texts
SELECT hash(a, sa, st), xxhash64(a, sa, st) FROM nested
SELECT hash(d, ts, ntz), xxhash64(d, ts, ntz) FROM times
SELECT hash(m) FROM nested
SELECT shiftleft(i, 3), shiftleft(l, 65), shiftright(i, 33), shiftrightunsigned(i, 1), shiftrightunsigned(l, -1), t << 2, l >> 1, i >>> 28, 1 + id << 2 & 255, bit_count(i), bit_count(t), bit_count(l), bit_get(l, 63), getbit(t, 7), bin(l), bin(t) FROM edges
SELECT bit_count(b), shiftleft(m, 1), shiftleft('3', 1), bin(m), bin('13') FROM nums
SELECT getbit(t, 8) FROM nums
SELECT conv(v, f, t) FROM VALUES ('ff', 16, 10), ('-10', 16, -10), ('-10', 10, 16), (' 101 ', 2, 36), ('12x', 10, 2), ('x', 10, 2), ('', 10, 2), ('1', 1, 2), ('1', 10, 37), ('FFFFFFFFFFFFFFFF', 16, -10), ('-FFFFFFFFFFFFFFFF', 16, 10), ('-0', 10, -10), ('-FFFFFFFFFFFFFFFF', 16, -10), (NULL, 2, 2), ('1', -10, 2) AS t(v, f, t)
SELECT conv('1FFFFFFFFFFFFFFFF', 16, 10)
SELECT base64(s), base64(repeat(s, 12)), string(unbase64(base64(repeat(s, 12)))), bit_length(s), encode(s, 'UTF-16'), encode(s, 'utf-16le'), encode(s, 'UTF-32'), decode(encode(s, 'UTF-16BE'), 'UTF-16'), decode(binary(s), 'ISO-8859-1'), decode(encode(s, 'utf-32'), 'utf-32'), to_binary(s, 'utf8'), to_char(binary(s), 'hex'), to_varchar(binary(s), 'base64'), to_char(binary(s), 'utf-8') FROM texts
SELECT encode('é', 'iso-8859-1'), encode('a', 'US-ASCII'), decode(X'FFFE6100', 'utf-16'), encode(NULL, 'utf-8')
SELECT encode(s, 'US-ASCII') FROM texts
SELECT decode(X'FF', 'utf-8')
SELECT encode('a', 'ebcdic')
SELECT v, try_to_binary(v), try_to_binary(v, 'base64') FROM VALUES ('YQ=='), ('YQ'), ('YQ='), ('Y'), ('Y Q\n=='), ('YQ==YQ=='), ('a!b'), (''), ('F'), ('YWI='), ('YWJj='), (NULL) AS t(v)
SELECT unbase64(v) FROM VALUES ('YQ'), ('Y!Q'), (''), ('YWI'), ('YQ==\n'), ('_-') AS t(v)
SELECT unbase64('Y')
SELECT unbase64('YQ==YQ==')
SELECT to_binary('xyz')
SELECT to_binary('a', 'rot13')
SELECT is_valid_utf8(v), make_valid_utf8(v), try_validate_utf8(v), validate_utf8('é'), is_valid_utf8(1) FROM VALUES (X'61'), (X''), (X'80'), (X'E282'), (X'E28261'), (X'F09F98'), (X'EDA080'), (X'C0AF'), (X'F4908080'), (NULL) AS t(v)
SELECT validate_utf8(X'80')
SELECT url_encode(s), url_decode(url_encode(s)), try_url_decode(s), url_encode('*-_.~+/'), url_decode('a+b%2b%FF'), try_url_decode('%4') FROM texts
SELECT url_decode('%zz')
SELECT try_parse_url(u, 'PROTOCOL'), try_parse_url(u, 'HOST'), try_parse_url(u, 'PATH'), try_parse_url(u, 'QUERY'), try_parse_url(u, 'REF'), try_parse_url(u, 'FILE'), try_parse_url(u, 'AUTHORITY'), try_parse_url(u, 'USERINFO'), try_parse_url(u, 'QUERY', 'b'), try_parse_url(u, 'host'), try_parse_url(u, 'PATH', 'b')
  FROM VALUES ('https://me:pw@example.com:8080/a/b%20c?ab=1&b=x%26y&b=3#top'), ('http://example.com'), ('http://example.com?b='), ('example.com/a?b'), ('mailto:me@example.com#x'), ('file:///tmp/a'), ('http://a_b.example/'), ('http://[::1]:80/x'), ('http://example.com/é?b=語'),
    ('http://example.com/a b'), ('http://example.com/%zz'), ('http://example.com/?a[]=1'), ('http://example.com/[a]'), (''), ('//example.com/a'), ('http://1.2.3.4:/'), ('http://1.2.3.400/'), ('http://example.com:x/'), ('http://'), ('1a:b'), ('http:'), ('http://example.com/#a#b'), ('http://-a.example/'), ('http://example.com./'), ('http://a.1b/'), ('http://é.example/'), (NULL) AS t(u)
SELECT parse_url('http://example.com/?a=1', 'QUERY', 'a'), parse_url(NULL, 'HOST')
SELECT parse_url('a b', 'HOST')
SELECT base64(aes_encrypt(s, '0123456789abcdef', 'ECB')), base64(aes_encrypt(s, '0123456789abcdef01234567', 'cbc', 'PKCS', unhex(repeat('01', 16)))), base64(aes_encrypt(s, repeat('k', 32), 'GCM', 'NONE', unhex(repeat('01', 12)), 'extra')), string(aes_decrypt(aes_encrypt(s, repeat('k', 16)), repeat('k', 16))), string(aes_decrypt(aes_encrypt(s, repeat('k', 16), 'CBC'), repeat('k', 16), 'CBC')), try_aes_decrypt(aes_encrypt(s, repeat('k', 16)), repeat('j', 16)), try_aes_decrypt(s, 'short') FROM texts
SELECT aes_encrypt('a', 'short')
SELECT aes_encrypt('a', repeat('k', 16), 'CTR')
SELECT aes_decrypt(repeat('a', 40), repeat('k', 16))
SELECT bitmap_bit_position(l), bitmap_bucket_number(l), bitmap_count(binary(string(l))) FROM nums
SELECT bitmap_count(bitmap_construct_agg(bitmap_bit_position(l))), hex(substring(bitmap_construct_agg(id), 1, 2)), length(bitmap_construct_agg(id)) FROM nums
SELECT hex(substring(bitmap_or_agg(v), 1, 3)), hex(substring(bitmap_and_agg(v), 1, 3)), hex(substring(bitmap_and_agg(v) FILTER (WHERE false), 1, 3)) FROM VALUES (X'F1'), (X'1303'), (NULL) AS t(v)
