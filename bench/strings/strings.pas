{ Measures short strings: building, searching, cutting, reversing and comparing lines of words. }
program Words;

const
  Syllables: array[0..7] of string[3] = ('an', 'na', 'to', 'ot', 'ri', 'e', 'str', 'ing');

var
  line, title, current, last: string;
  seed, lines, n, i, space, palindromes, matches, checksum: longint;

function NextRandom(bound: longint): longint;
begin
  seed := seed * 1061 mod 999983;
  NextRandom := seed mod bound
end;

function MakeLine: string;
var
  s: string;
  i, count: longint;
begin
  s := '';
  while length(s) < 70 do
  begin
    count := 1 + NextRandom(4);
    for i := 1 to count do
      s := s + Syllables[NextRandom(8)];
    s := s + ' '
  end;
  MakeLine := s
end;

function Reversed(s: string): string;
var
  r: string;
  i: longint;
begin
  r := s;
  for i := 1 to length(s) do
    r[i] := s[length(s) + 1 - i];
  Reversed := r
end;

begin
  readln(lines);
  seed := 1;
  palindromes := 0;
  matches := 0;
  checksum := 0;
  last := '';
  for n := 1 to lines do
  begin
    line := MakeLine;
    if pos('string', line) > 0 then
      inc(matches);
    title := '';
    space := pos(' ', line);
    while space > 0 do
    begin
      current := copy(line, 1, space - 1);
      delete(line, 1, space);
      if current = Reversed(current) then
        inc(palindromes);
      if current > last then
        last := current;
      current[1] := upcase(current[1]);
      title := title + current;
      space := pos(' ', line)
    end;
    for i := 1 to length(title) do
      checksum := (checksum * 31 + ord(title[i])) mod 1000003
  end;
  writeln(palindromes, ' ', matches, ' ', checksum, ' ', last)
end.
