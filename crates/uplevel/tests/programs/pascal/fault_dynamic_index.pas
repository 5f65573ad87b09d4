var a: array of integer;
begin
  setlength(a, 2); writeln(a[1]);
  writeln(a[2]) { /* FAULT */ }
end.
