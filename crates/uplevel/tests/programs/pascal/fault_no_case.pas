program nocase(output);
var i: integer;
begin
  for i := 1 to 2 do
    case i of 1: writeln('one') end { /* FAULT */ }
end.
