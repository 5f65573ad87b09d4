program meet;
type row = array [1..9] of integer;
procedure deeper;
var p: ^row;
begin new(p); deeper end;
begin deeper end.
