program RealOverflow;
{ Sums that are large are no fault, and an overflow is one even if a later formula hides it. }
var
  a, b, c, d: double;
  i: integer;
begin
  readln(a);
  for i := 1 to 3 do
  begin
    b := a * 1.5;
    c := a * 1.25;
    d := a + i;
    writeln(i, ' ', b / a:0:2, ' ', c / d:0:2)
  end;
  for i := 1 to 3 do
  begin
    b := a - i;
    c := a * i; { /* FAULT */ }
    d := b / 4;
    b := c - c + d
  end;
  writeln(b)
end.
