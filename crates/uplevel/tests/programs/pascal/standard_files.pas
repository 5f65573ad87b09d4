{ Buffer variables, scratch files, and a last line that lacks its end. }
program standardfiles(input, output, work);
type pair = record a, b: integer end;
var work: file of pair; p: pair; n: integer; x: real; c: char;

procedure reverse(depth: integer);
var notes: text;
begin
  rewrite(notes); write(notes, depth:1);
  if depth < 3 then reverse(depth + 1);
  reset(notes);
  while not eof(notes) do begin write('[', notes^, ']'); get(notes) end
end;

begin
  rewrite(work);
  for n := 1 to 3 do begin work^.a := n; work^.b := sqr(n); put(work) end;
  reset(work); read(work, p);
  writeln(p.b:2, work^.b:2, eof(work):6); get(work); get(work); writeln(eof(work));
  reverse(1); writeln;
  read(n, c, x); writeln(n:1, c, x:5:1, input^); readln;
  while not eof do begin read(c); write(c, '.') end;
  writeln
end.
