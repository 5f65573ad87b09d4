type day = (mon, tue, wed, thu, fri, sat, sun); days = set of day; small = set of 0..9;
const weekend = [sat, sun]; vowels: set of char = ['a', 'e', 'i', 'o', 'u']; letters = ['a'..'z'] - ['q'];
var d: day; work: days; s: small; big: set of byte; c: char; i: integer;

procedure show(members: days);
var d: day;
begin
  for d in members do write(d, ' ');
  writeln
end;

begin
  work := [mon..sun] - weekend; show(work); d := wed; show([d] + [fri..sat] * work); show(work >< [fri, sat]); show([]);
  include(work, sun); exclude(work, mon); show(work);
  writeln(weekend <= work, [sun] <= work, work >= [], work = work + [tue], work <> [], d in weekend);
  i := 200; s := [1, 3]; big := s; big := big + [i] + [i + 2..i + 4]; for i in big do write(i, ' ');
  s := big * [0..2]; i := -1; writeln(s = [1], i in big, i + 202 in big, 1000 in big, big >= s, i + 1 in [0..1, 7]);
  for c := 'a' to 'r' do if (c in vowels) or not (c in letters) or (c in ['b', 'd', 'f', 'h', 'j']) then write(c);
  writeln(' ', sizeof(s), ' ', sizeof(vowels), ' ', d:5, '|', low(day), high(d), ord(day(4)))
end.
