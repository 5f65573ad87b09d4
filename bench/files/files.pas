{ Measures text files: writes a table of sales, reads it back by fields, then again by characters. }
program Files;

const
  FileName = 'sales.txt';
  Goods: array[0..4] of string[11] = ('apples', 'brown bread', 'cheese', 'dried figs', 'eggs');

var
  sales: text;
  seed, count, rounds, r, checksum, letters, digits, lines: longint;

function NextRandom(bound: longint): longint;
begin
  seed := seed * 1061 mod 999983;
  NextRandom := seed mod bound
end;

procedure WriteSales(count: longint);
var
  i, amount, price: longint;
begin
  rewrite(sales);
  for i := 1 to count do
  begin
    amount := NextRandom(100);
    price := NextRandom(10000);
    writeln(sales, i, ' ', amount:4, ' ', price, ' ', Goods[NextRandom(5)])
  end;
  close(sales)
end;

procedure AddUpSales;
var
  number, amount, price: longint;
  name: string;
begin
  reset(sales);
  while not eof(sales) do
  begin
    readln(sales, number, amount, price, name);
    checksum := (checksum * 31 + number + amount * price + length(name)) mod 1000003
  end;
  close(sales)
end;

procedure CountCharacters;
var
  c: char;
begin
  reset(sales);
  while not eof(sales) do
  begin
    while not eoln(sales) do
    begin
      read(sales, c);
      if c in ['0'..'9'] then
        inc(digits)
      else if c in ['a'..'z'] then
        inc(letters)
    end;
    readln(sales);
    inc(lines)
  end;
  close(sales)
end;

begin
  readln(count, rounds);
  seed := 1;
  checksum := 0;
  letters := 0;
  digits := 0;
  lines := 0;
  assign(sales, FileName);
  for r := 1 to rounds do
  begin
    WriteSales(count);
    AddUpSales;
    CountCharacters;
    erase(sales)
  end;
  writeln(checksum, ' ', lines, ' ', digits, ' ', letters)
end.
