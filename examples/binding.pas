program binding(output);
var x: integer;

procedure show;
begin writeln(x) end;

procedure relay(procedure action);
var x: integer;
begin x := 3; action end;

procedure start;
var x: integer;
begin x := 2; relay(show) end;

begin x := 1; start end.
