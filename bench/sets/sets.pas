{ Measures sets: counts the solutions of sudoku puzzles with random cells left blank. }
program Sets;

const
  Enough = 20;

type
  Digits = set of 1..9;

var
  grid: array[0..8, 0..8] of longint;
  inRow, inColumn, inBox: array[0..8] of Digits;
  seed, solutions, tries, puzzles, total, p, r, c: longint;

function NextRandom(bound: longint): longint;
begin
  seed := seed * 1061 mod 999983;
  NextRandom := seed mod bound
end;

function Box(r, c: longint): longint;
begin
  Box := r div 3 * 3 + c div 3
end;

function Candidates(r, c: longint): Digits;
begin
  Candidates := [1..9] - (inRow[r] + inColumn[c] + inBox[Box(r, c)])
end;

function Size(s: Digits): longint;
var
  d, count: longint;
begin
  count := 0;
  for d := 1 to 9 do
    if d in s then
      inc(count);
  Size := count
end;

procedure Place(r, c, d: longint);
begin
  grid[r, c] := d;
  inRow[r] := inRow[r] + [d];
  inColumn[c] := inColumn[c] + [d];
  inBox[Box(r, c)] := inBox[Box(r, c)] + [d]
end;

procedure Lift(r, c, d: longint);
begin
  grid[r, c] := 0;
  inRow[r] := inRow[r] - [d];
  inColumn[c] := inColumn[c] - [d];
  inBox[Box(r, c)] := inBox[Box(r, c)] - [d]
end;

procedure Solve;
var
  r, c, d, count, fewest, bestR, bestC: longint;
  choices: Digits;
begin
  fewest := 10;
  bestR := 0;
  bestC := 0;
  for r := 0 to 8 do
    for c := 0 to 8 do
      if grid[r, c] = 0 then
      begin
        count := Size(Candidates(r, c));
        if count < fewest then
        begin
          fewest := count;
          bestR := r;
          bestC := c
        end
      end;
  if fewest = 10 then
    inc(solutions)
  else
  begin
    choices := Candidates(bestR, bestC);
    for d := 1 to 9 do
      if (d in choices) and (solutions < Enough) then
      begin
        inc(tries);
        Place(bestR, bestC, d);
        Solve;
        Lift(bestR, bestC, d)
      end
  end
end;

begin
  readln(puzzles);
  seed := 1;
  tries := 0;
  total := 0;
  for p := 1 to puzzles do
  begin
    for r := 0 to 8 do
    begin
      inRow[r] := [];
      inColumn[r] := [];
      inBox[r] := []
    end;
    for r := 0 to 8 do
      for c := 0 to 8 do
        if NextRandom(100) < 40 then
          Place(r, c, (r * 3 + r div 3 + c) mod 9 + 1)
        else
          grid[r, c] := 0;
    solutions := 0;
    Solve;
    total := total + solutions
  end;
  writeln(total, ' ', tries)
end.
