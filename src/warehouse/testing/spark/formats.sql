-- Numbers as text, and text as numbers.
SELECT format_number(m, 1), format_number(l, 0), format_number(w, 3), format_number(d, 2), format_number(f, 10), format_number(i, -1), format_number(i, id), format_number(d, '#,##0.0#'), format_number(m, '000.#'), format_number(m, '#.00'), format_number(l, ''), format_number(m, '$#,###.00'), format_number(m, '0.0%'), format_number(d, '#,##0.00;(#,##0.00)'), format_number(m, '#') FROM nums
SELECT format_number(d, 1), format_number(m, 0), format_number(0.125D, 2), format_number(0.135, 2), format_number(0.1D, 20), format_number(-0.001D, 1) FROM edges
SELECT format_string('%.2f|%10.1f|%-8.0f|%,.3f|%+f|%08.2f|%e|%.1E', d, d, d, d, d, d, d, d), format_string('%,d|%+d|% d|%(d|%x|%08X|%o|%,012d', l, i, i, i, i, l, t, l), format_string('%2$s %1$s %<s %b %B %%%n', i, m, b, i), format_string('%s %s %.3f %.2s %S %5s', d, f, f, 'abc', 'abc', m) FROM nums
SELECT format_string('%.1f %5.2e %s', d, d, d), format_string('%.0f %.1f %.2f', 0.5D, 0.25D, 1.005D), printf('%c', 97) FROM edges WHERE id < 5
SELECT format_string('%.2f', m) FROM nums
SELECT format_string('%d', d) FROM nums
SELECT format_string('%s %s', 1)
SELECT to_char(m, '99.99'), to_char(m, '000.00'), to_char(m, 'S99.99'), to_char(m, 'MI99.99'), to_char(m, '99.99MI'), to_char(m, '99.99PR'), to_char(m, '$9,999.999'), to_char(m, '9.9'), to_char(l, '9,999,999,999S'), to_char(i, '0,000'), to_char(i, '9990'), to_char(m, 'S$99D90'), to_char(m, '.99'), to_char(i, '99.99'), to_char(i, '99.'), to_char(d, '9999.999') FROM nums
SELECT to_char(0, '999'), to_char(0, '9.9'), to_char(0, '0.0'), to_char(0, 'S9'), to_char(1000, '9,99'), to_char(5, '9,099'), to_char(0.5, '9.99'), to_char(-5, '$999PR'), to_char(5, 'S9,999'), to_char('12', '999'), to_char(0, '.9'), to_char(-1234, 'S99'), to_char(100, '999.00')
SELECT v, try_to_number(v, '9,999.99'), try_to_number(v, '000'), try_to_number(v, 'S$999'), try_to_number(v, '999MI'), try_to_number(v, '999.9PR'), try_to_number(v, '099,999')
  FROM VALUES ('1,234.5'), ('12'), ('012'), ('-$12'), ('$1'), ('+$1'), ('12-'), ('<1.5>'), ('1.234'), (''), (' 12 '), ('1 2'), ('.5'), ('1.'), ('12,34'), (',123'), ('001,000'), ('0001'), ('abc'), ('-'), ('1.5'), (NULL) AS t(v)
SELECT to_number('1', '9'), to_number(NULL, '9'), to_number('1', NULL)
SELECT to_number(s, '99') FROM texts
SELECT to_number('1', '9x')
SELECT to_number('1', '9.9.9')
SELECT to_char(1, ',9')
