program exchange(output);
var i: integer; a: array [1..3] of integer;

procedure swap(x, y: integer);
var t: integer;
begin t := x; x := y; y := t end;

begin
  i := 1; a[1] := 3; a[2] := 1; a[3] := 2;
  swap(i, a[i])
end.
