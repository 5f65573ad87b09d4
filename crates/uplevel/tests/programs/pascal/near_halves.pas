{ Reals whose last written digit hangs on what follows it. }
program NearHalves;

var
  d: double;
  s: single;
  i: longint;

begin
  for i := 494 to 506 do
  begin
    d := 12 + i / 100000;
    s := d;
    writeln(d:0:2, s:8:2, -d:60:2)
  end;
  s := 3561.865;
  d := -0.001;
  writeln(s:0:2, ' ', d:0:2, ' ', d:0:0);
  d := 999999999.9996;
  writeln(d:0:3, ' ', d:0:2, ' ', low(int64), high(qword):50)
end.
