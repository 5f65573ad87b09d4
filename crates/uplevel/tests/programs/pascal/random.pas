uses math;
var i: integer; n: int64;
begin
  for i := 1 to 5 do write(random(100), ' ');
  randseed := 42; n := 1000000000000; writeln(random:0:6, ' ', random(n), ' ', random(0), ' ', randomrange(5, 10));
  for i := 1 to 2000 do random(2);
  write(random(1000), ' '); randseed := 42; writeln(random:0:6)
end.
