var q: qword; i: integer;
begin
  for i := 0 to 3 do begin
    q := 9223372036854775806;
    inc(q, 2 * i);
    case q of 1..9223372036854775810: write('low '); otherwise write('high ') end
  end;
  writeln
end.
