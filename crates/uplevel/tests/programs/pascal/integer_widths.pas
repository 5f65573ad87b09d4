{ Sums are made in 64 bits and cut when stored; a few operations stay narrow. }
var i, j: integer; l: longint; b: byte; w: word; c: cardinal; q: qword; n: int64; s: shortint;
begin
  i := 30000; j := i + i; writeln(i * i * i, ' ', j, ' ', maxint, ' ', maxlongint);
  l := 2000000000; b := 200; w := 5; c := 3; q := 9; n := 10; s := -3;
  writeln(l + l, ' ', b - w * 100, ' ', c - 4, ' ', q - 10, ' ', q + s * 4, ' ', q - n, ' ', (c * c) div s);
  writeln(sqr(l), ' ', abs(s), ' ', sqr(b), ' ', -b, ' ', not b, ' ', not i, ' ', not 5, ' ', succ(b), ' ', pred(w));
  l := 7; writeln(s shr 1, ' ', b shl 31, ' ', 1 shl 31, ' ', 1 shl 40, ' ', 1 shl (l + 24), ' ', 1 shl (l + 33), ' ', n shl 40);
  writeln(-l div 2, ' ', -l mod 2, ' ', l mod -2, ' ', l and s, ' ', b or s, ' ', c xor 1, ' ', w and b);
  l := low(longint); j := -1; writeln(l div j, ' ', l mod j, ' ', l - 1, ' ', -l);
  l := (l - 1) div 2; writeln(l);
  b := 255; inc(b); inc(w, 65535); dec(c, 4); writeln(b, ' ', w, ' ', c, ' ', c > s, ' ', c + 1);
  writeln(sqr(c), ' ', s < c + c, ' ', s < c + 1);
  q := high(qword); n := -1; writeln(q and n);
  writeln(q, ' ', q div 10, ' ', q mod 10, ' ', q > 5, ' ', q shr 60, ' ', q / 2:0:0);
  writeln(byte(i), ' ', shortint(200), ' ', word(s), ' ', longint(c), ' ', lo(i), ' ', hi(i), ' ', odd(s), ' ', $FF, ' ', %101, ' ', &17);
  writeln(sizeof(integer), sizeof(boolean), sizeof(b + b), sizeof(b and w), ' ', high(int64), ' ', low(int64));
  for b := 254 to 255 do write(b, ' '); for s := -127 downto -128 do write(s, ' '); writeln(b)
end.
