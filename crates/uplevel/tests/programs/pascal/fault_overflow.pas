program overflow(output);
var i: integer;
begin
  i := maxint - 1; writeln(i + 1);
  writeln(i + 2 - 2) { /* FAULT */ }
end.
