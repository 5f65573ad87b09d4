{$mode objfpc}{$H+}
uses sysutils, math, strutils;
var n: integer; x: double; y, m, d: word; t: TDateTime;
begin
  x := 1234.567;
  writeln(inttostr(-5) + '|' + floattostr(1 / 3) + '|' + floattostr(1e20), '|', floattostr(x), '|', floattostr(0.000001), '|', booltostr(true), booltostr(false, true));
  writeln(format('%5d|%-5d|%.3d|%x|%s|%8.2f|%n|%.3e|%g|%.2s|%*d|%0:d%%', [1, 2, 3, 255, 'a', x, x, x, 0.5, 'xyz', 3, 9]));
  writeln(floattostrf(x, fffixed, 8, 1), ' ', floattostrf(x, ffexponent, 3, 2), ' ', floattostrf(x, ffgeneral, 3, 0), ' ', inttohex(255, 4));
  writeln(formatfloat('0.00', x), ' ', formatfloat('#,##0.0#', -x), ' ', formatfloat('000', 7), ' ', formatfloat('#.##', 0.5), ' ', formatfloat('0.0E+00', x), ' ', formatfloat('0;(0)', -3));
  writeln(strtoint('-12'), strtointdef('x', 7), trystrtoint('5', n), n, strtofloat('2.5'):4:1, trystrtofloat('', x));
  writeln('[', trim('  a b '), trimleft(' c'), trimright('d '), ']', uppercase('e'), lowercase('FG'), quotedstr('it''s'), sametext('a', 'A'), comparetext('a', 'B') < 0);
  writeln(stringreplace('aAa', 'a', 'xy', [rfReplaceAll]), stringreplace('Aa', 'a', '', [rfIgnoreCase]), leftstr('abc', 2), rightstr('abc', 2));
  writeln(reversestring('abc'), dupestring('ab', 2), posex('a', 'aba', 2), padleft('x', 3), ifthen(n > 1, 'yes', 'no'), ansistartsstr('a', 'ab'));
  writeln(max(n, 3), min(n, 3), max(1.5, n):4:1, power(2, 10):7:1, 2 ** 5, floor(-1.5), ceil(1.2), sign(-x), tan(1):6:3, log10(1000):4:1, hypot(3, 4):4:1);
  x := infinity; writeln(x + 1 > 1e300, isinfinite(x), inrange(n, 1, 9));
  t := encodedate(2024, 2, 28) + 2 + encodetime(13, 5, 9, 0); decodedate(t, y, m, d);
  writeln(y, '-', m, '-', d, ' ', dayofweek(t), isleapyear(1900), ' ', formatdatetime('dddd dd/mm/yyyy hh:nn:ss', t), ' ', datetimetostr(t), fileexists('missing'))
end.
