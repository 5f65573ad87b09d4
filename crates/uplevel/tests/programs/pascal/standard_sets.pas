{ A set may range over negative and large values. }
program standardsets(output);
var around: set of -40..40; years: set of 1990..2030; small: set of 0..9; i: integer;
begin
  i := -33; around := [i, -1..2, 40]; small := around * [0..9]; years := [1999..2001];
  for i := -50 to 3000 do if i in around + years - small then write(i:5);
  writeln(small = [0, 1, 2], small <= around, around <= small:6)
end.
