type entry = record name: string[8]; score: integer end;
var t: text; f: file of entry; raw: file; e: entry; s: string; n: integer; buffer: array [1..20] of char;
begin
  assign(t, 'notes.txt'); rewrite(t); writeln(t, 'one ', 1); close(t);
  append(t); write(t, 'two'); close(t);
  reset(t); while not eof(t) do begin readln(t, s); writeln('[', s, ']') end; close(t);
  assign(raw, 'notes.txt'); reset(raw, 1); blockread(raw, buffer, 20, n); writeln(n, buffer[7], filesize(raw)); close(raw);
  rename(t, 'moved.txt'); erase(t);
  {$I-} reset(t); write(''); {$I+} writeln(ioresult);
  {$I-} close(t); {$I+} writeln(ioresult);

  assign(f, 'scores.dat'); rewrite(f);
  for n := 1 to 4 do begin str(n, e.name); e.score := n * 10; write(f, e) end;
  writeln(filesize(f), filepos(f), eof(f)); close(f);
  reset(f); seek(f, 1); read(f, e); e.score := 0; seek(f, filepos(f) - 1); write(f, e); read(f, e); truncate(f);
  seek(f, 0); while not eof(f) do begin read(f, e); write(e.name, '=', e.score, ' ') end; writeln; close(f); erase(f);

  flush(output); assign(output, 'out.txt'); rewrite(output); writeln(6 * 7); close(output);
  assign(input, 'out.txt'); reset(input); read(n); close(input); erase(input);
  assign(output, ''); rewrite(output); writeln(n)
end.
