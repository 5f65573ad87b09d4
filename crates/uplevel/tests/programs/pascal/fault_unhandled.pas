{$mode objfpc}
uses sysutils;
begin
  raise Exception.Create('nobody listens') { /* FAULT */ }
end.
