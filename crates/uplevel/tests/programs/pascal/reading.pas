type colour = (red, green);
var i, j: integer; x: real; c, d: char; s: string; short: string[3]; k: colour;
begin
  readln(i, j); writeln(i, ' ', j);
  read(x, c); read(short, s); writeln(x:0:2, '[', c, '][', short, '][', s, ']', eoln);
  read(s, c, d); writeln('[', s, ']', ord(c), ' ', ord(d));
  readln(k); writeln(k);
  {$I-} readln(i); writeln('not written'); {$I+} writeln(ioresult, ' ', ioresult);
  readln;
  while not seekeof do begin read(i); write(i, ',') end;
  read(i, c, s); readln; writeln(i, ' ', ord(c), '[', s, ']', eof)
end.
