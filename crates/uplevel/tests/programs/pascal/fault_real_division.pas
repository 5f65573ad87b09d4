var x: real;
begin
  x := 0;
  writeln('before ', 1 / x) { /* FAULT */ }
end.
