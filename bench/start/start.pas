{ Measures start-up: ten lines that do next to nothing. }
program start;
var n, i: integer;
function square(n: integer): integer;
begin square := n * n end;
begin
  readln(n);
  for i := n downto 1 do
    writeln(square(i))
end.
