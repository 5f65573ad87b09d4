{ String operations whose target is also a source. }
program StringsInPlace;

var
  short: string[8];
  long, twin: ansistring;
  c: char;

begin
  short := '';
  for c := 'a' to 'k' do
    short := short + c;
  writeln(short);
  short := copy(short, 6, 9);
  short := '<' + short;
  insert(short, short, 3);
  writeln(short);
  delete(short, 2, 3);
  short := short + short;
  writeln(short, ' ', short = '', ' ', short > '');

  long := '';
  long := #0 + long;
  writeln(length(long));
  long := 'ab';
  long := long + long;
  twin := long;
  long[1] := 'X';
  insert(long, long, 2);
  writeln(long, ' ', twin);
  twin := long;
  delete(long, 1, 3);
  long := twin + long;
  writeln(long, ' ', twin);
  long := pchar(@long[10]) + twin;
  writeln(long, ' ', long <> twin)
end.
