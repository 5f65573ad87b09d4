label again, 9;
var i, j: integer;

function first_square_above(limit: integer): integer;
var n: integer;
begin
  for n := 1 to 100 do if n * n > limit then exit(n * n);
  first_square_above := -1
end;

begin
  for i := 1 to 5 do begin
    if i = 2 then continue;
    j := 0;
    repeat inc(j); if j = 2 then continue; if j > i then break; write(j) until j = 3;
    if i = 4 then break;
    write(' ')
  end;
  writeln(' ', i, ' ', first_square_above(50));
  for j := 5 to 4 do; writeln(j);
again:
  dec(i);
  case i of 0: goto 9; 1..2: write('low '); otherwise write('high'); write(' ') end;
  goto again;
9: writeln; exitcode := 3
end.
