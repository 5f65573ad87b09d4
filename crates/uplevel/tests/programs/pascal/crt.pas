{ Away from a terminal, crt writes no sequences, but breaks lines at column 80. }
uses crt;
var i: integer;
begin
  clrscr; textcolor(yellow); textbackground(blue);
  for i := 1 to 17 do write(i:5);
  write('a'#9'b'); writeln(wherex, wherey, ' ', textattr);
  gotoxy(10, 4); write('next'); gotoxy(1, 9); write('far'); clreol; clrscr; writeln(wherey);
  for i := 1 to 26 do writeln(i);
  writeln(readkey, ord(readkey));
  window(5, 2, 12, 5); clrscr; write('in a window'); clreol; writeln('|');
  window(75, 23, 80, 25); clrscr; writeln('edge')
end.
