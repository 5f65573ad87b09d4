{ 6.9.3: default widths, cut strings, both forms of a real, and the standard's mod and round. }
program standardoutput(output);
var x: real; word: packed array [1..5] of char; i: integer;
begin
  x := -1234.5678; word := 'hello'; i := -7;
  writeln(maxint, i, i:1, true, false:1, 'c':3);
  writeln(word, word:7, word:2, word < 'help ');
  writeln(x); writeln(x:1); writeln(-x:12); writeln(x:1:2, 0.004:6:2, -0.004:6:2);
  writeln(i mod 3:2, -7 mod 3:3, i div 2:3, round(2.5):2, round(-2.5):3, trunc(x):6);
  write('unfinished'); page; writeln
end.
