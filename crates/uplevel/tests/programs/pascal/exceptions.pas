{$mode objfpc}{$H+}{$R+}
uses sysutils;
type ENegative = class(Exception); EVeryNegative = class(ENegative);
var i, zero: integer; a: array [1..3] of byte; f: text;

function checked(n: integer): string;
begin
  result := 'fine';
  try
    if n < -9 then raise EVeryNegative.CreateFmt('%d is far too low', [n]);
    if n < 0 then raise ENegative.Create('below zero');
    if n = 0 then exit('zero')
  finally
    try write(n div zero) except write('(checked) ') end
  end
end;

begin
  for i := 1 to 9 do
    try
      try
        case i of
          1: writeln(i div zero);
          2: writeln(strtoint('12x'));
          3: a[i + 1] := 0;
          4: a[1] := i * 100;
          5: writeln(checked(-1));
          6: writeln(checked(-10));
          7: begin writeln(checked(0)); continue end;
          8: begin assign(f, 'missing.txt'); reset(f) end;
          9: break
        end
      except
        on EDivByZero do writeln('no dividing by zero');
        on e: ENegative do begin
          try strtoint('') except end;
          writeln(e.ClassName, ': ', e.Message);
          if i = 6 then raise
        end
      end
    except
      on e: EInOutError do writeln('file: ', e.Message);
      on e: Exception do writeln('outer ', e.ClassName, ': ', e.Message)
    end
end.
