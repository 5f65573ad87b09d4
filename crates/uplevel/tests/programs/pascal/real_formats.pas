{ The type of an expression picks its format, and decimals are rounded half up. }
var x, y: real; s: single; e: extended; i: integer;
begin
  x := 3.14159; s := x; e := 2.5; i := 1;
  writeln(x, s, e, 1.5, 1 / 3, i / 3, i / 2.0, i * 0.5, x * 0.5, sqrt(4), sqrt(x), abs(-x), sqr(s), -x);
  writeln(x:5, x:12, x:30, s:12, e:14, x:0, 0.0);
  x := 2.5; writeln(x:0:0, ' ', round(x), ' ', round(x + 1), ' ', trunc(-x), ' ', int(-x):0:1, ' ', frac(x):6:2);
  x := 0.125; y := 1.005; writeln(x:0:2, ' ', y:0:2, ' ', y:8:3, ' ', y:0:20);
  x := -0.001; y := 1e300; writeln(x:0:2, ' ', y:0:2, ' ', y / y * 1e10 * 1e10:0:1);
  x := 2.4999999999999996; y := 999.9996; writeln(x:0:0, ' ', y:0:3, ' ', y:10);
  writeln(pi:0:5, ' ', sin(1):0:5, ' ', cos(x):0:5, ' ', exp(x):0:5, ' ', ln(x):0:5, ' ', arctan(x):0:5)
end.
