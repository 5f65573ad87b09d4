{$mode objfpc}{$H+}
{ Long strings are shared until one is changed, wherever they are held. }
type
  person = record name: string; tags: array [1..2] of string end;
  link = ^node;
  node = record text: string; next: link end;
const greeting: string = 'hello';
var s, t: string; a, b: person; i: integer; head, p: link; short: shortstring;

function shout(s: string): string;
begin
  s[1] := upcase(s[1]);
  result := s + '!';
  if length(s) > 3 then exit;
  result := result + result
end;

function named(const name: string): person;
begin
  result.name := name; result.tags[1] := shout(name); result.tags[2] := ''
end;

procedure rename(p: person; out copy: person);
begin
  p.name := p.name + '2' + copy.name; copy := p
end;

begin
  s := greeting; t := s; t[1] := 'j'; writeln(s, ' ', t, ' ', greeting, ' ', shout(s), shout('ab'), s);
  s := ''; for i := 1 to 1000 do s := s + chr(97 + i mod 26) + '.'; short := s; writeln(length(s), ' ', length(short), ' ', copy(s, 1995, 10));
  b.name := 'emptied'; a := named('ann'); rename(a, b); b.tags[1][2] := 'X'; writeln(a.name, a.tags[1], b.name, b.tags[1], named('bob').tags[1]);
  head := nil;
  for i := 1 to 3 do begin new(p); p^.text := p^.text + stringofchar('*', i); p^.next := head; head := p end;
  while head <> nil do begin p := head; head := p^.next; s := p^.text; dispose(p); write(s, ' ') end;
  i := 0; while shout(s) <> '***!***!' do begin s := s + '*'; inc(i) end; writeln(i);
  setlength(s, 2); t := s; insert('abc', t, 2); delete(s, 1, 5); writeln('[', s, ']', t, s = '', sizeof(s), pchar(t), pchar(s), high(t))
end.
