#!lua flags=allow-oom
-- Take rooms or jobs that are due, and put them off: if the taker dies, they come up again.
-- KEYS: due sets. ARGV: now, until when, the most to take from each set.
local taken = {}
for _, due in ipairs(KEYS) do
  for _, name in ipairs(redis.call('ZRANGE', due, '-inf', ARGV[1], 'BYSCORE', 'LIMIT', 0, ARGV[3])) do
    redis.call('ZADD', due, ARGV[2], name)
    table.insert(taken, name)
  end
end
return taken
