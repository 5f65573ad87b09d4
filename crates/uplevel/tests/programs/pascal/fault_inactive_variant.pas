program inactive(output);
var r: record case whole: boolean of true: (i: integer); false: (x: real) end;
begin
  r.whole := true; r.i := 7; writeln(r.i:1);
  writeln(r.x) { /* FAULT */ }
end.
