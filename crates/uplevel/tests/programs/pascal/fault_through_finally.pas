{$mode objfpc}
uses sysutils;

procedure inner(n: integer);
begin
  try
    if n = 0 then
      raise Exception.Create('nobody listens'); { /* FAULT */ }
    if n = 5 then exit;
    inner(n - 1)
  finally
    try
      writeln(strtoint('x'))
    except
      on EConvertError do writeln('leaving ', n)
    end
  end
end;

var i: integer;
begin
  inner(5);
  for i := 1 to 3 do
    try
      if i = 1 then continue;
      try
        try writeln(10 div (i - 2)) finally writeln('first') end
      except
        on e: EDivByZero do writeln(e.message)
      end;
      if i = 3 then inner(2)
    finally
      writeln('turn ', i)
    end;
  writeln('not reached')
end.
