{ Measures sorting with a comparison function: a table of runners, put in two orders by a merge sort. }
program Sorting;

const
  Most = 50000;

type
  Runner = record
    number, age, seconds: longint
  end;
  Comparison = function(const a, b: Runner): longint;

var
  runners, merged: array[1..Most] of Runner;
  seed, checksum, n, rounds, r, i: longint;

function NextRandom(bound: longint): longint;
begin
  seed := seed * 1061 mod 999983;
  NextRandom := seed mod bound
end;

function ByTime(const a, b: Runner): longint;
begin
  if a.seconds <> b.seconds then
    ByTime := a.seconds - b.seconds
  else
    ByTime := a.number - b.number
end;

function OldestFirst(const a, b: Runner): longint;
begin
  if a.age <> b.age then
    OldestFirst := b.age - a.age
  else
    OldestFirst := a.number - b.number
end;

procedure Sort(first, last: longint; compare: Comparison);
var
  middle, i, j, k: longint;
begin
  if first >= last then
    exit;
  middle := (first + last) div 2;
  Sort(first, middle, compare);
  Sort(middle + 1, last, compare);
  i := first;
  j := middle + 1;
  for k := first to last do
    if (j > last) or ((i <= middle) and (compare(runners[i], runners[j]) <= 0)) then
    begin
      merged[k] := runners[i];
      inc(i)
    end
    else
    begin
      merged[k] := runners[j];
      inc(j)
    end;
  for k := first to last do
    runners[k] := merged[k]
end;

procedure RecordOrder;
var
  i: longint;
begin
  for i := 1 to n do
    checksum := (checksum * 31 + runners[i].number) mod 1000003
end;

begin
  readln(n, rounds);
  seed := 1;
  checksum := 0;
  for r := 1 to rounds do
  begin
    for i := 1 to n do
    begin
      runners[i].number := i;
      runners[i].age := 18 + NextRandom(60);
      runners[i].seconds := 7500 + NextRandom(14000)
    end;
    Sort(1, n, @ByTime);
    RecordOrder;
    Sort(1, n, @OldestFirst);
    RecordOrder
  end;
  writeln(checksum, ' ', runners[1].number)
end.
