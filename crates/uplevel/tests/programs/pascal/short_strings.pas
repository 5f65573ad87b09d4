type name = string[5];
var s, t: string; n: name; c: char; a: array [1..4] of char; z: array [0..5] of char; i, code: integer; x: real; p: pchar;

function reversed(s: string): string;
var i: integer;
begin
  reversed := '';
  for i := 1 to length(s) do reversed := s[i] + reversed
end;

begin
  n := 'abcdefg'; s := n + '-' + n; writeln(s, length(s), ord(s[0]), sizeof(n), high(n), '|', n:8, '|', n:2);
  for i := 1 to 6 do s := s + s; writeln(length(s), ' ', length(s + s));
  s := 'hello world';
  writeln(copy(s, 0, 3), '|', copy(s, 7, 99), '|', copy(s, 20, 1), '|', pos('o', s), pos('', s), pos('wor', s), pos('o', s, 6));
  delete(s, 0, 3); delete(s, 1, 6); insert('big ', s, 1); insert('!', s, 99); writeln(s, upcase(s), lowercase('AB'), upcase('q'));
  t := s; t[1] := 'B'; s := 'x' + s + s; writeln(s, ' ', t, ' ', reversed(t), ' ', concat(t, '.', n));
  writeln('ab' < 'ab ', s > t, n = 'abcde', 'b' > n, s[2] = 'b');
  a := 'ab'; z := 'xyz'; s := z; writeln(ord(a[3]), z, '|', s, length(s), z = 'xyz');
  str(42:5, s); str(2.5:0:2, t); writeln(s, t); str(-7, n); writeln(n);
  val(' $1F', i, code); write(i, ',', code, ' '); val('12 ', i, code); write(i, ',', code, ' ');
  val('6'#0'x', i, code); write(i, ',', code, ' '); val(#0, i, code); write(i, ',', code, ' ');
  val('', i, code); write(i, ',', code, ' '); val('70000', i, code); write(i, ',', code, ' ');
  val('1.5e2', x, code); write(x:0:1, ',', code, ' '); val('1,5', x, code); writeln(code);
  setlength(t, 2); writeln(t, 'it''s'#33#$21^I'.', stringofchar('-', 3), hexstr(255, 4), binstr(5, 4));
  for c in n do write(c, ' ');
  case n of 'a', 'b': writeln('letter'); '-7': writeln('minus seven') else writeln('other') end;
  p := 'pointer'; inc(p, 2); writeln(p, p[1], p^, length(p), strpas(p))
end.
