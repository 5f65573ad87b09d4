{ Standard names can be declared anew, and Free Pascal's later words are free in its own mode. }
program own_names;
uses math;
var length, result: integer; text: string;
function max(a, b: integer): integer; begin max := a; result := b end;
procedure try(&end: integer); begin writeln(&end) end;
begin
  text := 'abc'; length := system.length(text); try(max(length, 9)); try(result); try(math.max(1, 2))
end.
