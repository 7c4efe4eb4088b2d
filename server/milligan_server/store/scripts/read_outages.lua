#!lua flags=no-writes
-- KEYS: a pulse. Returns the time in µs, and the total of outages in ms.
return {stamp, (outages(KEYS[1]))}
